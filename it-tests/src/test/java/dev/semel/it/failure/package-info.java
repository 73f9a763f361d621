/** Records that fail: what stops a pipeline, what becomes a dead letter, and redrives. */
package dev.semel.it.failure;
