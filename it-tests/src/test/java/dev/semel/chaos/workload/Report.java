package dev.semel.chaos.workload;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A checker's verdict on so many committed and aborted input records. */
public record Report(int records, int abortedRecords, List<Finding> findings) {
  private static final int EXAMPLES = 3;

  public Set<Finding.Kind> kinds() {
    return findings.stream().map(Finding::kind).collect(Collectors.toCollection(TreeSet::new));
  }

  @Override
  public String toString() {
    var text = new StringBuilder();
    text.append(records + " records checked, and " + abortedRecords + " aborted ones: ");
    text.append(findings.size()).append(" findings");
    for (Finding.Kind kind : kinds()) {
      var details = findings.stream().filter(f -> f.kind() == kind).map(Finding::detail).toList();
      text.append("\n  ").append(kind).append(" x ").append(details.size());
      details.stream().limit(EXAMPLES).forEach(detail -> text.append("\n    ").append(detail));
    }
    return text.toString();
  }
}
