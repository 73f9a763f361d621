/** The commands of bin/semel and the bundled examples, as a user runs them. */
package dev.semel.it.command;
