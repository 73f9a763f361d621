/** Topics and offsets that change or expire under a pipeline, and the clusters that it refuses. */
package dev.semel.it.topics;
