/**
 * What earlier releases stored still opens. Start at {@link
 * dev.semel.it.formats.StoredFormatsTest}. The samples in the resources never change.
 */
package dev.semel.it.formats;
