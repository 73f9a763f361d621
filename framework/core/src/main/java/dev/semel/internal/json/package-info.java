/** The strict JSON serde behind {@link dev.semel.Json}. */
@NullMarked
package dev.semel.internal.json;

import org.jspecify.annotations.NullMarked;
