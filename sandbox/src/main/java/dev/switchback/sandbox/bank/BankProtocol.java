package dev.switchback.sandbox.bank;

import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import dev.switchback.sandbox.channel.Days;
import dev.switchback.sandbox.channel.Downloads;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.sandbox.channel.PlainProtocol;
import dev.switchback.sandbox.channel.Protocol;
import dev.switchback.sandbox.channel.Refused;
import dev.switchback.sandbox.channel.Reply;
import dev.switchback.sandbox.keys.Hashes;
import dev.switchback.sandbox.web.Form;
import io.javalin.http.Context;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;

/** What the bank adds to the plain protocol: a signed ping, and its statements. */
final class BankProtocol implements Protocol {
  private final Bank bank;
  private final PlainProtocol plain;

  BankProtocol(Bank bank) {
    this.bank = bank;
    plain = new PlainProtocol(bank);
  }

  @Override
  public List<Endpoint> endpoints() {
    return List.of(
        new Endpoint(GET, "/ping", this::ping),
        new Endpoint(POST, "/ping", this::ping),
        new Endpoint(GET, "/statements/{day}", this::statement));
  }

  /** Like the gateways that it imitates, it reports a bad signature inside a 200. */
  private Reply ping(Context request) {
    SortedMap<String, String> fields = PlainProtocol.fields(request);
    String secret = bank.secret();
    String keyed = Form.signedText(fields, Set.of("sign")) + "&key=" + secret;
    String bare = Form.signedText(fields, Set.of("sign", "sign_type")) + secret;
    List<String> accepted =
        List.of(
            Hashes.md5(keyed).toUpperCase(Locale.ROOT),
            Hashes.hmacSha256(secret, keyed).toUpperCase(Locale.ROOT),
            Hashes.md5(bare),
            Hashes.hmacSha256(secret, bare));
    boolean isSigned = accepted.contains(fields.getOrDefault("sign", ""));
    return PlainProtocol.code(200, isSigned ? "OK" : "SIGN_ERROR");
  }

  private Reply statement(Context request) {
    if (bank.faults().strikes(Fault.STATEMENT_NOT_READY)) {
      return PlainProtocol.code(404, "NOT_READY");
    }
    return Downloads.reply(bank.statement(Days.parse(request.pathParam("day"))), bank.faults());
  }

  @Override
  public Reply failure(Context request, Failure failure) {
    return plain.failure(request, failure);
  }

  @Override
  public Reply refusal(Context request, Refused refused) {
    return plain.refusal(request, refused);
  }
}
