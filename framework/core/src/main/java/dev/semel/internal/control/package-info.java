/**
 * What a pipeline keeps in Kafka about itself, and the checks of the cluster against it. Start at
 * {@link dev.semel.internal.control.Deployment}. Nothing here is on the data path, and whatever has
 * changed underneath a pipeline stops it before a wrong result.
 */
@NullMarked
package dev.semel.internal.control;

import org.jspecify.annotations.NullMarked;
