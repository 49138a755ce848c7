package dev.switchback.system.harness;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.switchback.Background;
import dev.switchback.harness.Unchecked;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;

/** A DNS server for A records, with the ten-minute TTL that Docker gives. */
public final class NameServer implements AutoCloseable {
  private static final int HEADER_BYTES = 12;

  private final Map<String, List<String>> addresses = new ConcurrentHashMap<>();
  private final DatagramSocket socket =
      Unchecked.get(() -> new DatagramSocket(0, InetAddress.getLoopbackAddress()));

  public NameServer() {
    Background.start("name-server", this::serve);
  }

  public String address() {
    return "127.0.0.1:" + socket.getLocalPort();
  }

  public void set(String name, String... to) {
    addresses.put(name, List.of(to));
  }

  private void serve() {
    try {
      while (true) {
        DatagramPacket query = new DatagramPacket(new byte[512], 512);
        socket.receive(query);
        byte[] answer = answer(query.getData());
        socket.send(new DatagramPacket(answer, answer.length, query.getSocketAddress()));
      }
    } catch (IOException closed) {
      // Closing the socket is how this loop ends.
    }
  }

  private byte[] answer(byte[] query) throws IOException {
    StringJoiner name = new StringJoiner(".");
    int at = HEADER_BYTES;
    for (; query[at] != 0; at += query[at] + 1) {
      name.add(new String(query, at + 1, query[at], US_ASCII));
    }
    List<String> found = addresses.getOrDefault(name.toString(), List.of());
    byte[] bytes = new byte[512];
    ByteBuffer answer = ByteBuffer.wrap(bytes).put(query, 0, at + 5);
    answer.putShort(2, (short) (found.isEmpty() ? 0x8183 : 0x8180));
    answer.putShort(6, (short) found.size()).putInt(8, 0);
    for (String address : found) {
      // A pointer to the question's name; type A, class IN; the TTL; four bytes.
      answer.putShort((short) (0xC000 | HEADER_BYTES)).putInt(0x10001).putInt(600);
      answer.putShort((short) 4).put(InetAddress.getByName(address).getAddress());
    }
    return Arrays.copyOf(bytes, answer.position());
  }

  @Override
  public void close() {
    socket.close();
  }
}
