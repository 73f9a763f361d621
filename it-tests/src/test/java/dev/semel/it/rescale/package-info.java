/** {@code semel rescale} on real brokers. */
package dev.semel.it.rescale;
