/** Snapshots of state, in a directory and in a real S3 server. */
package dev.semel.it.snapshots;
