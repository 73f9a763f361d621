/** A pipeline that takes over from its earlier version, or from a Kafka Streams application. */
package dev.semel.it.upgrade;
