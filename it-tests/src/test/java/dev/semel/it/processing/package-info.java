/**
 * How records are read, pass through steps and shuffles, and are committed under each guarantee.
 */
package dev.semel.it.processing;
