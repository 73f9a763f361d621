/**
 * The network between workers and brokers. Start at {@link dev.semel.chaos.proxy.Proxy}. It delays
 * or ends connections, and never changes or reorders what passes through one.
 */
package dev.semel.chaos.proxy;
