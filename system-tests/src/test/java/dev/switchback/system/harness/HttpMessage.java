package dev.switchback.system.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An HTTP/1.1 message as it was on the wire: libraries merge and respell what tests must see. */
final class HttpMessage {
  private final String firstLine;
  private final List<Map.Entry<String, String>> headers;
  private byte[] body;

  HttpMessage(String firstLine, List<Map.Entry<String, String>> headers, byte[] body) {
    this.firstLine = firstLine;
    this.headers = headers;
    this.body = body;
  }

  static HttpMessage read(InputStream in) throws IOException {
    HttpMessage message = new HttpMessage(line(in), new ArrayList<>(), new byte[0]);
    for (String line = line(in); !line.isEmpty(); line = line(in)) {
      String[] header = line.split(":", 2);
      message.headers.add(Map.entry(header[0], header[1].strip()));
    }
    if (message.header("Transfer-Encoding") != null) {
      message.body = chunks(in);
    } else if (message.header("Content-Length") != null) {
      message.body = in.readNBytes(Integer.parseInt(message.header("Content-Length")));
    }
    return message;
  }

  private static byte[] chunks(InputStream in) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    int size;
    do {
      size = Integer.parseInt(line(in), 16);
      body.writeBytes(in.readNBytes(size));
      line(in);
    } while (size > 0);
    return body.toByteArray();
  }

  private static String line(InputStream in) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("the connection was closed");
      }
      line.write(next);
    }
    return line.toString(ISO_8859_1).stripTrailing();
  }

  String firstLine() {
    return firstLine;
  }

  List<Map.Entry<String, String>> allHeaders() {
    return headers;
  }

  List<String> headers(String name) {
    return headers.stream()
        .filter(header -> header.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .toList();
  }

  String header(String name) {
    return headers(name).stream().findFirst().orElse(null);
  }

  byte[] body() {
    return body;
  }
}
