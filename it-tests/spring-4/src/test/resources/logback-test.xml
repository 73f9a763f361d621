<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%level %logger{0}: %msg%n</pattern></encoder>
  </appender>
  <root level="off" />
  <logger name="dev.semel" level="warn"><appender-ref ref="out" /></logger>
</configuration>
