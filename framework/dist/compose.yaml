# NOT RUN: this file has never been started, for want of a Docker engine.
#
# After mvn package:  SEMEL_HTTP_TOKEN=any-long-secret docker compose -f framework/dist/compose.yaml up
# It loads the sample of flights, and runs carrier-totals with its dashboard on localhost:8080.
services:
  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  load:
    build: .
    command: >-
      load /opt/semel/examples/sample/flights.csv --topic flights --key carrier --null NA
      --bootstrap-server kafka:9092 --set connect.timeout.ms=60000
    depends_on: [kafka]

  totals:
    build: .
    command: run carrier-totals --state-dir /var/lib/semel --http 0.0.0.0:8080 --bootstrap-server kafka:9092
    environment:
      SEMEL_HTTP_TOKEN: ${SEMEL_HTTP_TOKEN:?HTTP beyond loopback needs a token}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["state:/var/lib/semel"]
    stop_grace_period: 15s
    depends_on:
      load:
        condition: service_completed_successfully

volumes:
  state:
