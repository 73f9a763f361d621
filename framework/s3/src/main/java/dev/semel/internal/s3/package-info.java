/**
 * Snapshots in S3, or in a service that has its API. The setting {@code state.snapshots.uri} brings
 * this into use, so it has no API of its own. Start at {@link dev.semel.internal.s3.S3Provider}.
 *
 * <p>Thread: any.
 */
@NullMarked
package dev.semel.internal.s3;

import org.jspecify.annotations.NullMarked;
