package dev.semel.internal.snapshot;

import dev.semel.internal.control.Changelog;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.snapshot.ObjectStore.Listed;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots of one task and one changelog, under {@code
 * PIPELINE/STAGE/CHANGELOG_ID/PARTITION/}. Each file is {@code files/SHA256}, since RocksDB's own
 * names repeat from store to store. Each manifest is {@code manifests/OFFSET-TIME-SHA256.json}, so
 * names sort by age, and show damage.
 */
final class TaskArchive {
  private static final int KEPT = 2;

  /** For so long, a file that no manifest names may be of an upload that is still under way. */
  private static final long GRACE_MILLIS = TimeUnit.HOURS.toMillis(1);

  private static final Pattern MANIFEST =
      Pattern.compile(".*/manifests/\\d{19}-\\d{15}-([0-9a-f]{64})\\.json");

  /** Below a stage. Nothing else is ever deleted. */
  private static final Pattern OWN =
      Pattern.compile("([\\w-]{22})/\\d+/(?:files|manifests)/[0-9a-f-]+(?:\\.json|\\.draft)?");

  final TaskId task;
  final Changelog changelog;
  final ObjectStore objects;
  final History history;
  private final String ofStage;
  private final String prefix;

  TaskArchive(
      ObjectStore objects, String pipeline, TaskId task, Changelog changelog, History history) {
    this.objects = objects;
    this.history = history;
    this.task = task;
    this.changelog = changelog;
    this.ofStage = pipeline + "/" + task.stage() + "/";
    this.prefix = ofStage + changelog.id() + "/" + task.partition() + "/";
  }

  String nameOf(Manifest.Item file) {
    return prefix + "files/" + file.sha256();
  }

  String nameOf(Manifest manifest, byte[] encoded) {
    return String.format(
        Locale.ROOT,
        "%smanifests/%019d-%015d-%s.json",
        prefix,
        manifest.offset(),
        manifest.takenMillis(),
        Sha256.of(encoded));
  }

  List<Listed> files() throws IOException {
    return objects.list(prefix + "files/");
  }

  /** Returns the names, newest first. */
  List<String> manifests() throws IOException {
    return objects.list(prefix + "manifests/").stream()
        .map(Listed::name)
        .filter(name -> MANIFEST.matcher(name).matches())
        .sorted(Comparator.reverseOrder())
        .toList();
  }

  /**
   * Throws {@link Untrusted} unless it is whole, and this task's. One of a lost history is deleted,
   * since compaction would in time remove the signs of that.
   */
  Manifest read(String name) throws IOException {
    byte[] bytes;
    try (InputStream in = objects.read(name)) {
      bytes = in.readNBytes(Manifest.MAX_BYTES);
    }
    if (!name.endsWith(Sha256.of(bytes) + ".json")) {
      throw new Untrusted("its manifest is torn or corrupt");
    }
    Manifest manifest = Manifest.decode(bytes);
    if (!changelog.id().toString().equals(manifest.changelog())
        || manifest.partition() != task.partition()) {
      throw new Untrusted("it is foreign: of another changelog, or another partition");
    }
    String objection = history.against(manifest);
    if (objection != null) {
      objects.delete(name);
      throw new Untrusted(objection);
    }
    return manifest;
  }

  /** Returns the sound manifests by their names, newest first. */
  Map<String, Manifest> readAll() throws IOException {
    Map<String, Manifest> sound = new LinkedHashMap<>();
    for (String name : manifests()) {
      try {
        sound.put(name, read(name));
      } catch (Untrusted e) {
        // A restore would say why.
      }
    }
    return sound;
  }

  /**
   * Keeps the newest snapshots. Should that break one that another instance reads or writes, its
   * restore falls back.
   */
  void deleteOld(long nowMillis) throws IOException {
    Set<String> kept = new HashSet<>();
    Set<String> retired = new HashSet<>();
    int place = 0;
    for (Map.Entry<String, Manifest> manifest : readAll().entrySet()) {
      Set<String> names = place++ < KEPT ? kept : retired;
      names.add(manifest.getKey());
      manifest.getValue().files().forEach(file -> names.add(nameOf(file)));
    }
    // Manifests come first, so that none is left without its files.
    for (Listed object :
        objects.list(prefix).stream()
            .sorted(Comparator.comparing(Listed::name).reversed())
            .toList()) {
      boolean unused =
          retired.contains(object.name())
              || (changelogOf(object) != null && nowMillis - object.writtenMillis() > GRACE_MILLIS);
      if (unused && !kept.contains(object.name())) {
        objects.delete(object.name());
      }
    }
  }

  /**
   * Deletes the stage's snapshots of other changelogs, as a reset or a rescale leaves them. A
   * pipeline of the same name on another cluster may own those, so they go only once they would
   * have expired.
   */
  void deleteExpiredChangelogs(long nowMillis) throws IOException {
    Map<String, List<Listed>> byChangelog = new HashMap<>();
    for (Listed object : objects.list(ofStage)) {
      String id = changelogOf(object);
      if (id != null && !id.equals(changelog.id().toString())) {
        byChangelog.computeIfAbsent(id, unused -> new ArrayList<>()).add(object);
      }
    }
    for (List<Listed> all : byChangelog.values()) {
      if (all.stream()
          .allMatch(object -> nowMillis - object.writtenMillis() > changelog.tombstoneMillis())) {
        for (Listed object : all) {
          objects.delete(object.name());
        }
      }
    }
  }

  private @Nullable String changelogOf(Listed object) {
    Matcher own = OWN.matcher(object.name().substring(ofStage.length()));
    return own.matches() ? own.group(1) : null;
  }
}
