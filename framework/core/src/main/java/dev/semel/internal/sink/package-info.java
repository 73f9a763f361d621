/**
 * The contract between the runtime and a module that writes to a database. Start at {@link
 * dev.semel.internal.sink.Database}. A row's bytes are the module's own, and the runtime only
 * carries them.
 *
 * <p>Thread: processing encodes rows, and a sink's own thread writes them.
 */
@NullMarked
package dev.semel.internal.sink;

import org.jspecify.annotations.NullMarked;
