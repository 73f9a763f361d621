/**
 * Named state per key. Declare it with {@link dev.semel.state.State}; a step then gets a handle
 * that is already scoped to its record's key. State commits in the same transaction as output and
 * offsets.
 */
@NullMarked
package dev.semel.state;

import org.jspecify.annotations.NullMarked;
