package dev.switchback.observe;

import dev.switchback.routing.config.RouteConfig;
import dev.switchback.routing.config.RouteConfig.Action;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A survey, read in the light of a configuration. */
record Reading(Survey survey, Setup setup) {
  private static final int STRAY_ANSWERS = 2;

  Purpose purposeOf(Endpoint endpoint) {
    List<RouteConfig> routes = setup.routesOf(endpoint);
    Optional<RouteConfig> guarding = routes.stream().filter(Setup::movesMoney).findFirst();
    Purpose purpose = Purpose.of(endpoint);
    if (guarding.isPresent()) {
      return purposeUnder(guarding.get(), endpoint, purpose);
    } else if (routes.stream().anyMatch(route -> route.action() == Action.FOLLOW)) {
      return purpose == Purpose.REFUND ? purpose : Purpose.FOLLOW_UP;
    }
    return purpose == Purpose.PAYMENT
            && survey.endpoints().stream().anyMatch(other -> yieldsTo(endpoint, other))
        ? Purpose.PERHAPS_PAYMENT
        : purpose;
  }

  /** A route's path is a prefix, so it may take in more than its author meant. */
  private static Purpose purposeUnder(RouteConfig route, Endpoint endpoint, Purpose seeming) {
    String rest = Setup.restOf(endpoint, route).orElseThrow();
    if (Purpose.followsUp(rest)) {
      return Purpose.FOLLOW_UP;
    } else if (route.action() == Action.PAY) {
      return Purpose.mentionsRefunds(rest) ? seeming : Purpose.PAYMENT;
    }
    boolean isAnother = endpoint.has("result") || Purpose.handlesARefund(rest);
    return isAnother ? Purpose.FOLLOW_UP : Purpose.REFUND;
  }

  /**
   * Of two steps that every order takes, only one may lock it, or the second would be refused. That
   * is the later if it says how to pay, and else the earlier.
   */
  private static boolean yieldsTo(Endpoint endpoint, Endpoint other) {
    return Purpose.of(other) == Purpose.PAYMENT
        && (follows(endpoint, other)
            ? !endpoint.has("method")
            : follows(other, endpoint) && other.has("method"));
  }

  private static boolean follows(Endpoint later, Endpoint earlier) {
    return later.count("after", earlier.toString()) * 2
        > Math.max(later.count("new"), earlier.count("new") / 2);
  }

  List<Endpoint> payments() {
    return survey.endpoints().stream().filter(one -> purposeOf(one) == Purpose.PAYMENT).toList();
  }

  List<Endpoint> refunds() {
    return survey.endpoints().stream().filter(one -> purposeOf(one) == Purpose.REFUND).toList();
  }

  /** Those whose retries and answers matter: payments, and what a channel is chosen for. */
  List<Endpoint> ofInterest() {
    return survey.endpoints().stream()
        .filter(
            endpoint ->
                switch (purposeOf(endpoint)) {
                  case PAYMENT, PERHAPS_PAYMENT -> true;
                  case REFUND, PERHAPS_REFUND, FOLLOW_UP -> false;
                  case OTHER -> setup.lastActionOf(endpoint) == Action.ROUTE;
                })
        .toList();
  }

  /** One list of outcomes judges the answers of both payments and refunds. */
  private Stream<Endpoint> judged() {
    return Stream.concat(ofInterest().stream(), refunds().stream());
  }

  List<Answer> answers() {
    return Answer.to(judged());
  }

  List<Errors.Kind> errors() {
    return Errors.among(answers(), setup.outcomes());
  }

  /** More than a stray few on one path may be good answers of a format of their own. */
  boolean hasManyUnreadAnswers() {
    return judged().anyMatch(one -> areMany(one.count("unread_answer"), one.count("answer")));
  }

  private static boolean areMany(long unread, long read) {
    return unread > 0 && (unread >= read || unread > Math.max(STRAY_ANSWERS, (unread + read) / 10));
  }

  long unreadAnswers() {
    return judged().mapToLong(one -> one.count("unread_answer")).sum();
  }
}
