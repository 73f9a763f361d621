/** What a pipeline shows of itself: status, metrics, HTTP, queries of state, and the dashboard. */
package dev.semel.it.monitoring;
