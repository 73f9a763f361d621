<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.semel</groupId>
    <artifactId>semel-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>semel-it-tests</artifactId>
  <description>Tests against real brokers and processes, and the benchmarks</description>

  <properties>
    <excludedGroups>chaos</excludedGroups>
    <semel.chaos.docker>false</semel.chaos.docker>
    <junit.jupiter.execution.parallel.enabled>true</junit.jupiter.execution.parallel.enabled>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-testing</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-nexmark</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-examples</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams-test-utils</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers-kafka</artifactId>
      <version>2.0.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>semel-it-tests</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <semel.chaos.docker>${semel.chaos.docker}</semel.chaos.docker>
            <junit.jupiter.execution.parallel.enabled>${junit.jupiter.execution.parallel.enabled}</junit.jupiter.execution.parallel.enabled>
            <semel.kafka.version>${kafka.version}</semel.kafka.version>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <!-- The class path of bin/bench. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>libraries</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <stripVersion>true</stripVersion>
              <overWriteSnapshots>true</overWriteSnapshots>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
          <!-- Last, because the time of this file tells bin/bench when a build was completed. -->
          <execution>
            <id>stamp</id>
            <phase>package</phase>
            <goals>
              <goal>list</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/build.stamp</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>chaos</id>
      <properties>
        <excludedGroups />
        <!-- The long tests aim faults at short timeouts, and measure memory. -->
        <junit.jupiter.execution.parallel.enabled>false</junit.jupiter.execution.parallel.enabled>
      </properties>
      <dependencies>
        <!-- Only so that it is built first; its jars stay off this class path. -->
        <dependency>
          <groupId>dev.semel</groupId>
          <artifactId>semel-old-kafka</artifactId>
          <version>${project.version}</version>
          <type>pom</type>
          <scope>test</scope>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>docker</id>
      <properties>
        <semel.chaos.docker>true</semel.chaos.docker>
      </properties>
    </profile>
  </profiles>
</project>
