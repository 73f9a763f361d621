/** TLS, SASL and access rights, on the broker of {@link dev.semel.it.security.SecureKafka}. */
package dev.semel.it.security;
