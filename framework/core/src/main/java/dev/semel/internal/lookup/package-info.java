/**
 * The tables that an instance holds whole, for the lookup step. Start at {@link
 * dev.semel.internal.lookup.LookupTables}.
 *
 * <p>Thread: the lookup thread writes them, and the processing threads read them.
 */
@NullMarked
package dev.semel.internal.lookup;

import org.jspecify.annotations.NullMarked;
