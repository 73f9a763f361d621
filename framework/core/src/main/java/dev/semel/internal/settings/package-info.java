/**
 * Checks an author's settings and derives each Kafka client's from them. Start at {@link
 * dev.semel.internal.settings.Settings}. No setting that would break the guarantee gets past here.
 */
@NullMarked
package dev.semel.internal.settings;

import org.jspecify.annotations.NullMarked;
