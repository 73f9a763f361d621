# NOT RUN: no image has been built from this file, for want of a Docker engine.
#
# After mvn package:  docker build -t semel framework/dist
FROM eclipse-temurin:17-jre

ADD target/semel-*.tar.gz /opt/
RUN mv /opt/semel-* /opt/semel && useradd --system semel && install -d -o semel /var/lib/semel

USER semel
ENV PATH=/opt/semel/bin:$PATH
# The script replaces itself with the JVM, which so gets the SIGTERM and commits.
ENTRYPOINT ["semel"]
