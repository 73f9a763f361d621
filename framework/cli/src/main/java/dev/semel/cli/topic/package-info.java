/**
 * Writes files to topics ({@link dev.semel.cli.topic.Loader}) and prints topics ({@link
 * dev.semel.cli.topic.Tail}). Nothing here knows of flags or signals: an interrupt stops the work.
 */
@NullMarked
package dev.semel.cli.topic;

import org.jspecify.annotations.NullMarked;
