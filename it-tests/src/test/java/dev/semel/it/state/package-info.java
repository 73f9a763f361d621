/** Stores and changelogs: restores, deletions, keys, and the use of disk and memory. */
package dev.semel.it.state;
