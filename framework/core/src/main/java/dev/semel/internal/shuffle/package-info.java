/**
 * Takes records from one stage to the next through an internal topic, with the watermarks that go
 * with them. Start at {@link dev.semel.internal.shuffle.Envelope}. A sender's watermark follows, in
 * each partition, all the records that it covers. {@link dev.semel.internal.shuffle.Audience} says
 * how a quiet sender does without most of those watermark records.
 *
 * <p>Thread: processing.
 */
@NullMarked
package dev.semel.internal.shuffle;

import org.jspecify.annotations.NullMarked;
