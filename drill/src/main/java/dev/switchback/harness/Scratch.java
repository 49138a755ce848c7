package dev.switchback.harness;

import dev.switchback.files.ScratchFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A temporary folder and the programs that keep their files in it. Both go when it is closed. */
public final class Scratch implements AutoCloseable {
  private final Path path;
  private final List<Program> programs = new CopyOnWriteArrayList<>();

  private Scratch(Path path) {
    this.path = path;
  }

  public static Scratch create() {
    return create("switchback-");
  }

  public static Scratch create(String prefix) {
    return new Scratch(Unchecked.get(() -> Files.createTempDirectory(prefix)));
  }

  public Path path() {
    return path;
  }

  public Path folder(String name) {
    return Unchecked.get(() -> Files.createDirectories(path.resolve(name)));
  }

  /** Its output is added to {@code <name>.log}, so the log outlives a restart. */
  public Program start(String name, Map<String, String> environment, List<String> command) {
    Program program = Program.start(name, path.resolve(name + ".log"), path, environment, command);
    programs.add(program);
    return program;
  }

  /** Leaves the files, for somebody to look into. */
  public void stopPrograms() {
    programs.forEach(Program::close);
  }

  @Override
  public void close() {
    stopPrograms();
    delete(path);
  }

  static void delete(Path folder) {
    Unchecked.run(new ScratchFolder(folder)::close);
  }
}
