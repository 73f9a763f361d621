/**
 * TLS, SASL and access rights, on the broker of {@link dev.semel.it.security.SecureKafka}; and the
 * token of HTTP.
 */
package dev.semel.it.security;
