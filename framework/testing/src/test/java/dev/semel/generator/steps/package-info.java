/**
 * Each kind of step that the generator makes, with what it must give. Start at {@code Catalogue}.
 */
package dev.semel.generator.steps;
