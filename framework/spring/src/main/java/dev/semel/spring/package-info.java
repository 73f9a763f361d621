/**
 * Runs the {@code Pipeline} beans of a Spring Boot service. Inject {@link
 * dev.semel.spring.SemelPipelines} to reach them.
 */
@NullMarked
package dev.semel.spring;

import org.jspecify.annotations.NullMarked;
