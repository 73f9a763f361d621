/**
 * The fixtures of the tests against one real broker. The tests are in the subpackages, by subject.
 * Start at {@link dev.semel.it.PipelineTest}, which runs pipelines in this JVM, or at {@link
 * dev.semel.it.ProcessTest}, which runs bin/semel. Test classes run side by side. So a test uses
 * only its own names, ports and directories, and looks in the shared log only for lines with its
 * own names.
 */
package dev.semel.it;
