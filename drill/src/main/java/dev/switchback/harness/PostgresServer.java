package dev.switchback.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.drill.PostgresPrograms;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One real PostgreSQL for this JVM. It starts on first use and ends with the JVM. */
public final class PostgresServer {
  private static PostgresServer running;

  private final Scratch scratch = Scratch.create();
  private final int port = Ports.free();
  private int databases;

  private PostgresServer() {
    // Under root the server runs as another user, who must be able to make its folder here.
    Unchecked.run(
        () ->
            Files.setPosixFilePermissions(
                scratch.path(), PosixFilePermissions.fromString("rwxrwxrwx")));
    Program.Result made =
        Program.run(
            scratch.path(),
            command("initdb", "-D data -U switchback -A trust -E UTF8 --no-locale --no-sync"));
    assertThat(made.exit()).as(made.err()).isZero();
    Program server =
        Program.start(
            scratch.path(),
            command(
                "postgres",
                "-D data -h 127.0.0.1 -p %d -c unix_socket_directories=".formatted(port)
                    + " -c dynamic_shared_memory_type=mmap"));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server)));
    server.awaitWhileAlive(() -> execute("SELECT 1"));
  }

  public static synchronized PostgresDatabase freshDatabase() {
    if (running == null) {
      running = new PostgresServer();
    }
    String name = "test_" + ++running.databases;
    running.execute("CREATE DATABASE " + name);
    return new PostgresDatabase(running, name);
  }

  String url(String database) {
    return "jdbc:postgresql://127.0.0.1:%d/%s?user=switchback".formatted(port, database);
  }

  void execute(String sql) {
    Unchecked.run(
        () -> {
          try (Connection connection = DriverManager.getConnection(url("postgres"));
              Statement statement = connection.createStatement()) {
            statement.execute(sql);
          }
        });
  }

  private void stop(Program server) {
    server.close();
    scratch.close();
  }

  private static List<String> command(String program, String arguments) {
    List<String> command = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) {
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    command.add(Unchecked.get(PostgresPrograms::folder).resolve(program).toString());
    command.addAll(List.of(arguments.split(" ")));
    return command;
  }
}
