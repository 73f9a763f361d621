/**
 * The values that pass between a worker's threads. Each is filled by one thread, handed over whole
 * through a mailbox, and not changed afterwards.
 */
@NullMarked
package dev.semel.internal.model;

import org.jspecify.annotations.NullMarked;
