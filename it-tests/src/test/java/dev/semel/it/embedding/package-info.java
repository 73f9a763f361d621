/** Semel inside another program, with its class path, class loaders and errors. */
package dev.semel.it.embedding;
