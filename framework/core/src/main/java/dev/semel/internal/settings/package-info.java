/**
 * Checks an author's settings, and derives from them each Kafka client's and the shares of memory.
 * Start at {@link dev.semel.internal.settings.Settings}. No setting that would break the guarantee
 * gets past here.
 *
 * <p>Thread: any, since all is immutable.
 */
@NullMarked
package dev.semel.internal.settings;

import org.jspecify.annotations.NullMarked;
