/**
 * Tells from a record's class file whether its code could change its components. Start at {@link
 * dev.semel.internal.json.bytecode.RecordCode}.
 *
 * <p>Thread: any. It keeps nothing.
 */
@NullMarked
package dev.semel.internal.json.bytecode;

import org.jspecify.annotations.NullMarked;
