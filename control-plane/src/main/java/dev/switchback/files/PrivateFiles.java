package dev.switchback.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Files that only their owner can read. No reader ever sees a small one half written. */
public final class PrivateFiles {
  private static final Logger LOG = LoggerFactory.getLogger(PrivateFiles.class);
  private static final Set<PosixFilePermission> OWNER =
      PosixFilePermissions.fromString("rwx------");
  private static final Set<PosixFilePermission> OWNERS_FILE =
      PosixFilePermissions.fromString("rw-------");

  private PrivateFiles() {}

  public static String read(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw FileProblems.refusal(file, e);
    }
  }

  /** Empty when the file is missing, or a crash has left no text in it. */
  public static Optional<String> readIfWhole(Path file) {
    try {
      return whole(Files.readAllBytes(file));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw FileProblems.refusal(file, e);
    }
  }

  private static Optional<String> whole(byte[] content) {
    return Optional.of(new String(content, UTF_8).strip())
        .filter(text -> text.matches("[^\\x00\\uFFFD]+"));
  }

  /** Whether there is no need to write the text, which a full disk would refuse. */
  public static boolean holds(Path file, String text) {
    try {
      return Files.readString(file).equals(text);
    } catch (IOException missingOrDamaged) {
      return false;
    }
  }

  public static void write(Path file, String text) {
    try {
      Files.move(draft(file, text), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw FileProblems.refusal(file, e);
    }
  }

  /** Processes that race to create the file, or to mend it, all read the winner's text. */
  public static String readOrCreate(Path file, Supplier<String> text) {
    try {
      if (!Files.exists(file)) {
        link(file, draft(file, text.get()));
      }
      Optional<String> found = whole(Files.readAllBytes(file));
      return found.isPresent() ? found.get() : mend(file, text.get());
    } catch (IOException e) {
      throw FileProblems.refusal(file, e);
    }
  }

  private static void link(Path file, Path draft) throws IOException {
    try {
      Files.createLink(file, draft);
    } catch (FileAlreadyExistsException lostTheRace) {
      LOG.debug("another process made {} first", file);
    } finally {
      Files.delete(draft);
    }
  }

  /** In place, so that all who race for the lock have the same file. */
  private static synchronized String mend(Path file, String text) throws IOException {
    try (FileChannel channel = FileChannel.open(file, READ, WRITE, DSYNC)) {
      channel.lock();
      byte[] content = Channels.newInputStream(channel).readAllBytes();
      Optional<String> mendedMeanwhile = whole(content);
      if (mendedMeanwhile.isPresent()) {
        return mendedMeanwhile.get();
      }
      Path aside = Path.of(file + ".damaged");
      create(aside);
      Files.write(aside, content, WRITE, NOFOLLOW_LINKS, TRUNCATE_EXISTING);
      channel.truncate(0).write(UTF_8.encode(text));
      LOG.warn("{} was damaged, and is made anew; what it held is in {}", file, aside);
      return text;
    }
  }

  /**
   * Makes an empty file unless there is one, for a program that would follow the umask. That
   * program reports it if the file cannot be made.
   */
  public static void create(Path file) {
    try {
      Files.createDirectories(folderOf(file));
      Files.createFile(file, PosixFilePermissions.asFileAttribute(OWNERS_FILE));
    } catch (IOException e) {
      LOG.debug("{} was not made: {}", file, e.toString());
    }
  }

  /** Shuts others out of a file or folder, if it exists. A link or a device is left as it is. */
  public static void restrict(Path path) {
    try {
      PosixFileAttributes found =
          Files.readAttributes(path, PosixFileAttributes.class, NOFOLLOW_LINKS);
      Set<PosixFilePermission> permissions = new HashSet<>(found.permissions());
      if ((found.isRegularFile() || found.isDirectory()) && permissions.retainAll(OWNER)) {
        Files.setPosixFilePermissions(path, permissions);
      }
    } catch (NoSuchFileException nothingToHide) {
      LOG.trace("{} does not exist", path);
    } catch (IOException e) {
      LOG.warn("other users may be able to read {}, which {}", path, FileProblems.describe(e));
    }
  }

  private static Path draft(Path file, String text) throws IOException {
    Path draft = Files.createTempFile(Files.createDirectories(folderOf(file)), ".draft", null);
    try {
      return Files.writeString(draft, text, WRITE, DSYNC);
    } catch (IOException e) {
      Files.delete(draft);
      throw e;
    }
  }

  private static Path folderOf(Path file) {
    return Objects.requireNonNull(file.toAbsolutePath().getParent());
  }
}
