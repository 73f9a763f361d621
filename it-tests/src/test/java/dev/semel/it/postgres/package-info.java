/** Sinks, against a real PostgreSQL. */
package dev.semel.it.postgres;
