package dev.switchback.files;

import dev.switchback.Refusal;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Words for the file errors whose own message is a bare path. */
public final class FileProblems {
  private FileProblems() {}

  public static Refusal refusal(Path file, IOException problem) {
    return new Refusal(file + " " + describe(problem), problem);
  }

  /** What follows the file's name in a sentence. */
  public static String describe(IOException problem) {
    if (problem instanceof NoSuchFileException) {
      return "does not exist";
    }
    if (problem instanceof AccessDeniedException) {
      return "is not accessible: permission denied";
    }
    if (problem instanceof FileAlreadyExistsException) {
      return "cannot be made: a file is in the way at " + problem.getMessage();
    }
    if (problem instanceof CharacterCodingException) {
      return "is not UTF-8 text; save it as UTF-8";
    }
    return "cannot be used: " + problem.getMessage();
  }
}
