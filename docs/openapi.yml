openapi: 3.1.0
info:
  title: Switchback daemon
  version: "1"
  description: >-
    x-scope names the least token scope that an operation needs. Amounts are whole numbers of minor
    units. Answers may gain fields. Errors are application/problem+json; api.md lists the usual statuses.
servers:
  - url: http://127.0.0.1:9100
security:
  - token: []
paths:
  /healthz:
    get:
      summary: The process is alive
      security: []
      responses: {"200": {description: Alive}}
  /readyz:
    get:
      summary: The daemon can do its work
      description: A failing journal makes it unready only while another daemon has no such problem.
      security: []
      responses:
        "200": {description: Ready}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      summary: Prometheus metrics of this daemon and of the gateways
      security: []
      responses: {"200": {description: The text exposition format}}
  /v1/status:
    get:
      summary: Channels, gateways, daemons, the journal and Redis
      x-scope: read
      responses:
        "200":
          description: What `switchback status --json` prints
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/events:
    get:
      summary: The channels' history, newest first
      x-scope: read
      parameters:
        - {name: channel, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: Changes of state, switches and overrides
          content:
            application/json:
              schema:
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/RoutingEvent"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/channels/{name}/degrade:
    parameters: [$ref: "#/components/parameters/Channel"]
    post:
      summary: Take a channel out of rotation
      x-scope: operate
      requestBody:
        content:
          application/json:
            schema:
              properties:
                reason: {type: string, maxLength: 500, description: "Required, except in a preview"}
                duration: {type: string, examples: [30m]}
                force: {type: boolean, description: Even a route's last serving channel}
                preview: {type: boolean, description: Only show the effect}
      responses:
        "200": {$ref: "#/components/responses/Override"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/channels/{name}/restore:
    parameters: [$ref: "#/components/parameters/Channel"]
    post:
      summary: Lift a degrade
      x-scope: operate
      requestBody:
        content:
          application/json:
            schema:
              properties:
                reason: {type: string, maxLength: 500}
                now: {type: boolean, description: Also skip recovery and the ramp}
                preview: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/Override"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/channels/{name}/weight:
    parameters: [$ref: "#/components/parameters/Channel"]
    post:
      summary: Override a weight, or reset it
      x-scope: operate
      requestBody:
        content:
          application/json:
            schema:
              oneOf: [required: [weight], required: [reset]]
              properties:
                weight: {type: integer, minimum: 0, maximum: 1000000}
                reset: {type: boolean}
                reason: {type: string, maxLength: 500}
                duration: {type: string}
                force: {type: boolean}
                preview: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/Override"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/payments:
    get:
      summary: Attempts to pay or to refund, newest first
      x-scope: read
      parameters:
        - {name: kind, in: query, schema: {enum: [payment, refund, "payment,refund"], default: payment}}
        - name: q
          in: query
          description: >-
            A key, order, channel reference, transaction number, sub-order, refund number or attempt. A refund's name
            also finds its payment, unless a payment has that name itself. Blanks around it, and a backtick or an
            apostrophe before it, are dropped unless something has that very name.
          schema: {type: string}
        - {name: order, in: query, description: Only this order's, schema: {type: string}}
        - {name: from, in: query, description: The first day, schema: {type: string, format: date}}
        - {name: to, in: query, description: "The last day, which is included", schema: {type: string, format: date}}
        - {name: zone, in: query, description: "Where days begin; by default the daemon's", schema: {type: string}}
        - {name: identity, in: query, schema: {type: string}}
        - {name: state, in: query, description: States joined by commas, schema: {type: string}}
        - {name: channel, in: query, schema: {type: string}}
        - {name: conflict, in: query, description: Only open conflicts, schema: {type: boolean}}
        - {name: newer_than, in: query, schema: {type: string, examples: [1h]}}
        - {name: older_than, in: query, schema: {type: string, examples: [10m]}}
        - $ref: "#/components/parameters/Primary"
        - {name: after, in: query, description: The last page's next, schema: {type: string}}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                properties:
                  payments: {type: array, items: {$ref: "#/components/schemas/PaymentHistory"}}
                  current: {type: boolean, description: False when Redis or the primary may hold later changes}
                  replica: {$ref: "#/components/schemas/ReplicaLag"}
                  next: {type: string}
                  total: {type: integer, maximum: 10000, description: On all pages}
                  total_capped: {const: true, description: There are more than total}
                  q: {type: string, description: The name that was looked for}
                  indexing: {const: true, description: Older payments may not be found by their transaction number yet}
        default: {$ref: "#/components/responses/Problem"}
  /v1/payments/export:
    get:
      summary: The list as CSV, oldest first
      description: The header X-Warning says if the latest changes may be missing, and X-Replica has a ReplicaLag as JSON. After a failure half-way, the connection ends without its last chunk.
      x-scope: read
      parameters:
        - {name: kind, in: query, schema: {enum: [payment, refund, "payment,refund"], default: payment}}
        - $ref: "#/components/parameters/Primary"
        - {name: q, in: query, description: As in the list, schema: {type: string}}
        - {name: order, in: query, description: Only this order's, schema: {type: string}}
        - {name: from, in: query, description: The first day, schema: {type: string, format: date}}
        - {name: to, in: query, description: "The last day, which is included", schema: {type: string, format: date}}
        - {name: zone, in: query, description: "Where days begin; by default the daemon's", schema: {type: string}}
        - {name: identity, in: query, schema: {type: string}}
        - {name: state, in: query, description: States joined by commas, schema: {type: string}}
        - {name: channel, in: query, schema: {type: string}}
        - {name: conflict, in: query, description: Only open conflicts, schema: {type: boolean}}
        - {name: newer_than, in: query, schema: {type: string, examples: [1h]}}
        - {name: older_than, in: query, schema: {type: string, examples: [10m]}}
      responses:
        "200":
          description: A row for each attempt
          content: {text/csv: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/payments/{attempt}:
    parameters: [$ref: "#/components/parameters/Attempt"]
    get:
      summary: One attempt to pay or to refund, with its timeline
      x-scope: read
      responses:
        "200":
          description: The attempt
          content: {application/json: {schema: {$ref: "#/components/schemas/PaymentHistory"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/payments/{attempt}/resolve:
    parameters: [$ref: "#/components/parameters/Attempt"]
    post:
      summary: Settle an open payment or refund by hand, or close its conflict
      x-scope: money
      requestBody:
        content:
          application/json:
            schema:
              required: [status, reason]
              properties:
                status: {enum: [PENDING, SUCCEEDED, FAILED, CANCELLED, RELEASED]}
                reason: {type: string, maxLength: 1000}
                by: {type: string, description: Recorded beside the token's name}
                rev: {type: integer, description: The revision that you saw; 409 if it has changed since}
      responses:
        "200": {$ref: "#/components/responses/Settlement"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/payments/{attempt}/cancel:
    parameters: [$ref: "#/components/parameters/Attempt"]
    post:
      summary: Close an open payment at its provider or the service
      description: 200 only if it can no longer be paid. Otherwise 409 says why, also when the customer paid first.
      x-scope: money
      requestBody:
        content:
          application/json:
            schema:
              required: [reason]
              properties:
                reason: {type: string, maxLength: 1000}
                by: {type: string, description: Recorded beside the token's name}
      responses:
        "200": {$ref: "#/components/responses/Settlement"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/orders:
    get:
      summary: Where an order stands, with its attempts and refunds
      description: Needs order or attempt. Answers 409 if identity is needed, and 503 in place of 404 while the journal is behind.
      x-scope: read
      parameters:
        - {name: order, in: query, schema: {type: string}}
        - {name: identity, in: query, description: Needed if several have the order, schema: {type: string}}
        - {name: attempt, in: query, description: "In place of both: any attempt's id, also a refund's", schema: {type: string}}
      responses:
        "200":
          description: The order
          content:
            application/json:
              schema:
                properties:
                  order: {type: string, description: Absent where attempts have only a key}
                  identity: {type: string}
                  standing:
                    enum: [paid, refunding, partly_refunded, refunded, paid_twice, paid_after_failure, conflict, sending,
                      awaiting_payment, unknown, not_paid, never_seen]
                  current: {type: boolean, description: False when Redis may hold later changes}
                  attempts: {type: array, description: Newest first, items: {$ref: "#/components/schemas/PaymentHistory"}}
                  refunds: {type: array, description: Those inside no attempt, items: {$ref: "#/components/schemas/PaymentHistory"}}
                  omitted: {type: integer, description: How many older attempts and refunds are left out}
        default: {$ref: "#/components/responses/Problem"}
  /v1/payments/report:
    post:
      summary: Report a result that you have verified with the provider
      description: Answers 409 to a key or a channel reference that only a refund has.
      x-scope: money
      requestBody:
        content:
          application/json:
            schema:
              required: [channel]
              anyOf:
                - required: [status, key]
                - required: [status, order]
                - required: [status, channel_reference]
                - required: [channel_reference, key]
                - required: [channel_reference, order]
              properties:
                key: {type: string}
                order: {type: string}
                identity: {type: string}
                channel: {type: string}
                status: {enum: [PENDING, SUCCEEDED, FAILED, CANCELLED]}
                amount: {type: integer, minimum: 0}
                currency: {type: string}
                channel_reference: {type: string, description: The number that your service gave the provider}
                reference: {type: string, description: The provider's transaction number}
      responses:
        "200": {$ref: "#/components/responses/Settlement"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/refunds/report:
    post:
      summary: Report a refund's result that you have verified with the provider
      description: Answers 404 for a refund that no gateway sent.
      x-scope: money
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
                - required: [status, key]
                - required: [status, refund]
                - required: [channel_reference, key]
                - required: [channel_reference, refund]
              properties:
                key: {type: string}
                refund: {type: string, description: The refund's number}
                identity: {type: string}
                status: {enum: [PENDING, SUCCEEDED, FAILED, CANCELLED]}
                amount: {type: integer, minimum: 0}
                currency: {type: string}
                channel_reference: {type: string, description: The number that your service gave the provider for the refund}
                reference: {type: string, description: The provider's own number for the refund}
      responses:
        "200": {$ref: "#/components/responses/Settlement"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/outbox:
    get:
      summary: Events that are waiting or dead, oldest first
      x-scope: read
      parameters:
        - {name: receiver, in: query, schema: {type: string}}
        - {name: dead, in: query, schema: {type: boolean}}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: Each receiver's depth, and the events
          content: {application/json: {schema: {$ref: "#/components/schemas/Outbox"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/outbox/retry:
    post:
      summary: Send events now; all of them, unless a receiver or an id is given
      x-scope: operate
      requestBody: {$ref: "#/components/requestBodies/Events"}
      responses:
        "200": {$ref: "#/components/responses/Count"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/outbox/discard:
    post:
      summary: Give up on a receiver's events, or on one; the receiver is required
      x-scope: money
      requestBody: {$ref: "#/components/requestBodies/Events"}
      responses:
        "200": {$ref: "#/components/responses/Count"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/token:
    get:
      summary: The name and the scope of the token that asks
      x-scope: read
      responses:
        "200":
          description: The token
          content:
            application/json:
              schema: {properties: {name: {type: string}, scope: {enum: [read, operate, money]}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/trends:
    get:
      summary: Each channel's recent share, success rate and latency, as the console plots them
      x-scope: read
      parameters:
        - {name: last, in: query, description: How far back; 15m are kept, schema: {type: string, default: 15m}}
      responses:
        "200":
          description: The points that this daemon has sampled
          content:
            application/json:
              schema:
                properties:
                  points:
                    type: array
                    items:
                      properties:
                        at_ms: {type: integer}
                        channels: {additionalProperties: {$ref: "#/components/schemas/TrendSample"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/reconciliations:
    get:
      summary: Each day's last run; those with open differences first, then the newest
      x-scope: read
      parameters:
        - {name: channel, in: query, schema: {type: string}}
        - {name: from, in: query, schema: {type: string, format: date}}
        - {name: to, in: query, schema: {type: string, format: date}}
        - {name: status, in: query, schema: {enum: [MATCHED, DIFFERENCES, NO_TRADES, NOT_READY, FAILED]}}
        - {name: open, in: query, description: "If true, only runs with differences that nobody has accepted", schema: {type: boolean}}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The runs, without their differences
          content:
            application/json:
              schema:
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/Reconciliation"}}
                  total: {type: integer, description: How many runs the filters find}
                  channels:
                    description: Those that have a statement section
                    type: array
                    items:
                      properties:
                        name: {type: string}
                        source: {enum: [folder, provider], description: Absent if statements only come by hand}
                        time_zone: {type: string}
                        max_size: {type: integer, description: "Of an upload, in bytes"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/reconciliations/{channel}/{date}:
    parameters:
      - {name: channel, in: path, required: true, schema: {type: string}}
      - {name: date, in: path, required: true, schema: {type: string, format: date}}
    get:
      summary: One day's last run
      x-scope: read
      parameters:
        - {name: id, in: query, description: Answers 409 if this run has been replaced, schema: {type: integer}}
        - {name: kind, in: query, description: Only differences of this kind, schema: {$ref: "#/components/schemas/DifferenceKind"}}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The run, with a page of its differences by order
          content: {application/json: {schema: {$ref: "#/components/schemas/Reconciliation"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/reconciliations/{channel}/{date}/export:
    parameters:
      - {name: channel, in: path, required: true, schema: {type: string}}
      - {name: date, in: path, required: true, schema: {type: string, format: date}}
    get:
      summary: All of a run's differences, as reconcile --csv prints them
      description: Answers 409 if the run compared nothing.
      x-scope: read
      parameters:
        - {name: id, in: query, description: Answers 409 if this run has been replaced, schema: {type: integer}}
      responses:
        "200": {description: A row for each difference, content: {text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/reconciliations/{channel}/{date}/statement:
    parameters:
      - {name: channel, in: path, required: true, schema: {type: string}}
      - {name: date, in: path, required: true, schema: {type: string, format: date}}
    post:
      summary: Run the day from this file
      description: Answers 413 past statement.max_size, 415 to a multipart form, 422 with the cause for a file that cannot be read, and 429 while four runs are under way.
      x-scope: money
      parameters:
        - {name: charset, in: query, description: If it is not statement.charset, schema: {type: string}}
      requestBody:
        content: {application/octet-stream: {schema: {description: "The statement: plain, gzip, ZIP or .xlsx"}}}
      responses:
        "200":
          description: The run, without its differences
          content: {application/json: {schema: {$ref: "#/components/schemas/Reconciliation"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/reconciliations/{channel}/{date}/run:
    parameters:
      - {name: channel, in: path, required: true, schema: {type: string}}
      - {name: date, in: path, required: true, schema: {type: string, format: date}}
    post:
      summary: Run the day from the channel's folder or provider
      description: Answers 409 if the channel has neither or the statement is not ready, 422 with the cause of a failure, and 429 while four runs are under way.
      x-scope: money
      responses:
        "200":
          description: The run, without its differences
          content: {application/json: {schema: {$ref: "#/components/schemas/Reconciliation"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/reconciliations/{channel}/{date}/accept:
    parameters:
      - {name: channel, in: path, required: true, schema: {type: string}}
      - {name: date, in: path, required: true, schema: {type: string, format: date}}
    post:
      summary: Accept a run's differences, which ends their alert
      description: Answers 409 if the run has been replaced or accepted, or has no differences.
      x-scope: money
      requestBody:
        content:
          application/json:
            schema:
              required: [id, reason]
              additionalProperties: false
              properties:
                id: {type: integer, description: Of the run that you saw}
                reason: {type: string, maxLength: 500}
      responses:
        "200":
          description: The run, without its differences
          content: {application/json: {schema: {$ref: "#/components/schemas/Reconciliation"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/paging/{robot}:
    parameters:
      - {name: robot, in: path, required: true, schema: {type: string}}
    post:
      summary: Pass an Alertmanager webhook on to a chat robot
      description: Answers 422 if the robot refuses it for good, and 502 or 503 if it is worth trying again.
      x-scope: operate
      requestBody:
        content: {application/json: {schema: {description: Alertmanager's webhook body}}}
      responses:
        "204": {description: The robot took it}
        default: {$ref: "#/components/responses/Problem"}
  /v1/accounts:
    post:
      summary: Open a ledger account
      description: Every route of the ledger answers 404 without ledger.enabled.
      x-scope: money
      requestBody:
        content:
          application/json:
            schema:
              required: [id, currency]
              additionalProperties: false
              properties:
                id: {type: string, maxLength: 128}
                currency: {type: string, examples: [CNY, POINTS]}
                allow_negative: {type: boolean, default: false}
                shards: {type: integer, minimum: 1, maximum: 64, default: 1}
      responses:
        "200": {$ref: "#/components/responses/Account"}
        "201": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/accounts/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      summary: An account's balance
      x-scope: read
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transfers:
    post:
      summary: Move money between two accounts
      x-scope: money
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Leg"}}}
      responses:
        "201":
          description: Posted
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content:
            application/json:
              schema:
                allOf: [$ref: "#/components/schemas/Leg"]
                properties:
                  id: {type: string}
                  created_at: {type: string, format: date-time}
        default: {$ref: "#/components/responses/Problem"}
  /v1/holds:
    post:
      summary: Reserve amounts until a payment settles
      x-scope: money
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/NewHold"}}}
      responses:
        "201": {$ref: "#/components/responses/Hold"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/holds/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      summary: A hold and its state
      x-scope: read
      responses:
        "200": {$ref: "#/components/responses/Hold"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/report:
    get:
      summary: What each channel took on each day, and what each incident cost
      description: See report.md. Without `to` it ends today, and without `from` it is one day long. At most 92 days.
      x-scope: read
      parameters:
        - {name: from, in: query, schema: {type: string, format: date}}
        - {name: to, in: query, description: Included., schema: {type: string, format: date}}
        - {name: zone, in: query, description: "Where days begin, such as Asia/Shanghai. Default: the daemon's.", schema: {type: string}}
        - {name: format, in: query, schema: {enum: [json, csv], default: json}}
        - {name: incidents, in: query, description: "With format=csv: the incidents in place of the channels.", schema: {type: boolean}}
      responses:
        "200":
          description: The report. CSV has amounts in major units. From a read replica it has the header X-Replica, and X-Warning if that is not current.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Report"}}
            text/csv: {schema: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    Primary: {name: primary, in: query, description: "Read database.url, even if there is a read_url", schema: {type: boolean}}
    Channel: {name: name, in: path, required: true, schema: {type: string}}
    Attempt: {name: attempt, in: path, required: true, schema: {type: string}}
    Id: {name: id, in: path, required: true, schema: {type: string}}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
    IdempotencyKey:
      {name: Idempotency-Key, in: header, required: true, schema: {type: string, maxLength: 255}}
  headers:
    Replayed: {description: On the stored answer to a repeated Idempotency-Key, schema: {const: true}}
  requestBodies:
    Events:
      content:
        application/json:
          schema: {properties: {receiver: {type: string}, id: {type: string}}}
  responses:
    Problem:
      description: An error, with its cause in detail
      content:
        application/problem+json:
          schema:
            properties: {title: {type: string}, status: {type: integer}, detail: {type: string}}
    Override:
      description: The effect and, unless it was a preview, which gateways have applied it
      content:
        application/json:
          schema:
            properties:
              effect:
                properties:
                  takes_last: {type: boolean, description: "It empties a route, and needs force"}
                  emptied_routes: {$ref: "#/components/schemas/Names", description: "Left with no channel in rotation, or without a last resort in use"}
                  routes:
                    type: array
                    items:
                      properties:
                        name: {type: string}
                        serving: {$ref: "#/components/schemas/Names"}
                        last_resort: {$ref: "#/components/schemas/Names"}
                        shares_before: {$ref: "#/components/schemas/Shares"}
                        shares: {$ref: "#/components/schemas/Shares"}
                  channels:
                    type: array
                    items:
                      properties:
                        name: {type: string}
                        state_before: {$ref: "#/components/schemas/ChannelState"}
                        share_before: {type: number}
                        state: {$ref: "#/components/schemas/ChannelState"}
                        share: {type: number}
                        reason: {type: string}
                        cause: {$ref: "#/components/schemas/Cause"}
                        in_rotation: {type: boolean, description: After the change}
              gateways:
                properties:
                  applied: {type: array, items: {type: string}}
                  silent: {type: array, items: {type: string}}
                  late: {type: array, items: {type: string}}
                  took_ms: {type: integer}
    Settlement:
      description: What the observation did, once journalled, and the payment as it now is
      content:
        application/json:
          schema:
            allOf: [$ref: "#/components/schemas/Payment"]
            properties:
              result: {enum: [applied, unchanged, ignored, conflict]}
              reason: {type: string}
    Count:
      description: How many events were affected
      content: {application/json: {schema: {properties: {count: {type: integer}}}}}
    Account:
      description: The account
      content:
        application/json:
          schema:
            properties:
              id: {type: string}
              currency: {type: string}
              allow_negative: {type: boolean}
              shards: {type: integer}
              balance: {type: integer}
              held: {type: integer}
              available: {type: integer}
    Hold:
      description: The hold
      headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
      content:
        application/json:
          schema:
            allOf: [$ref: "#/components/schemas/NewHold"]
            properties:
              id: {type: string}
              state: {enum: [HELD, POSTED, VOIDED, EXPIRED]}
              created_at: {type: string, format: date-time}
  schemas:
    ChannelState:
      enum: [ACTIVE, DEGRADED, RECOVERING, RAMPING, FORCED_OFF, MAINTENANCE, UNKNOWN]
    PaymentState:
      enum: [IN_FLIGHT, UNKNOWN, PENDING, SUCCEEDED, FAILED, CANCELLED, RELEASED]
    DifferenceKind:
      enum: [MISSING_IN_JOURNAL, NOT_SUCCEEDED, MISSING_IN_STATEMENT, AMOUNT_DIFFERS, PAID_TWICE, PAID_ON_TWO_CHANNELS,
        REFUND_WITHOUT_PAYMENT, REFUND_EXCEEDS_PAYMENT, REFUND_MISSING_IN_JOURNAL, REFUND_NOT_SUCCEEDED,
        REFUND_MISSING_IN_STATEMENT, REFUND_AMOUNT_DIFFERS, REFUNDED_TWICE, ODD_ROW]
    Takings:
      description: What a statement's rows of one currency add up to, in minor units.
      properties:
        payments: {type: integer}
        refunds: {type: integer}
        paid_total: {type: integer}
        refunded_total: {type: integer}
        fee_total: {type: integer, description: "What the channel kept, less what it gave back. Absent if the file shows no fees."}
        currency: {type: string, description: Absent if neither the settings nor the rows name one.}
    Reconciliation:
      properties:
        id: {type: integer, description: Each run of a day has another.}
        stored: {type: boolean, description: Of a run just made. False if it is incomplete and the day keeps a complete one.}
        channel: {type: string}
        date: {type: string, format: date}
        status: {enum: [MATCHED, DIFFERENCES, NO_TRADES, NOT_READY, FAILED]}
        complete: {type: boolean}
        lists_all_payments: {type: boolean}
        lists_all_refunds: {type: boolean}
        finished_at: {type: string, format: date-time}
        statement:
          description: The rows in statement.currency, or else in the currency with the most rows.
          allOf:
            - $ref: "#/components/schemas/Takings"
            - properties: {other_currencies: {type: array, items: {$ref: "#/components/schemas/Takings"}}}
        matched:
          description: The rows that no difference is about. Absent from a run of the first release.
          allOf:
            - $ref: "#/components/schemas/Takings"
            - properties: {other_currencies: {type: array, items: {$ref: "#/components/schemas/Takings"}}}
        difference_count: {type: integer}
        by_kind:
          additionalProperties:
            properties:
              count: {type: integer}
              statement_sums: {$ref: "#/components/schemas/CurrencySums"}
              journal_sums: {$ref: "#/components/schemas/CurrencySums"}
        settled: {type: integer, description: Open payments that the statement settled.}
        settled_refunds: {type: integer}
        detail: {type: string}
        accepted: {properties: {by: {type: string}, at: {type: string, format: date-time}, reason: {type: string}}}
        failed_retry:
          description: Of an incomplete run; the last later try, which read no statement.
          properties: {at: {type: string, format: date-time}, cause: {type: string}}
        total: {type: integer, description: How many differences are of the kind that was asked for.}
        differences:
          type: array
          items:
            properties:
              kind: {$ref: "#/components/schemas/DifferenceKind"}
              order: {type: string, description: Empty for an ODD_ROW that has none.}
              attempt: {type: string, description: The journal's payment or refund.}
              line: {type: integer, description: Where the file has an ODD_ROW.}
              refund: {type: string, description: "A refund's number: the journal's, or else the statement's. The other fields are then the refund's."}
              channel_reference: {type: string}
              statement_amount: {type: integer, description: Negative for an ODD_ROW of money going out.}
              statement_currency: {type: string, description: Absent if nothing names it. The amount then has two decimals.}
              journal_amount: {type: integer}
              journal_currency: {type: string, description: Likewise.}
              status: {$ref: "#/components/schemas/PaymentState"}
              key: {type: string}
              reference: {type: string}
              detail: {type: string}
    Status:
      properties:
        channels: {type: array, items: {$ref: "#/components/schemas/Channel"}}
        routes: {type: array, items: {$ref: "#/components/schemas/Route"}}
        suspended_backends: {$ref: "#/components/schemas/Names", description: "Instances of the payment service that a gateway avoids, as host:port"}
        table: {properties: {epoch: {type: integer}, version: {type: integer}, age_ms: {type: integer}}}
        leader: {type: string}
        gateways: {type: array, items: {$ref: "#/components/schemas/Node"}}
        daemons: {type: array, items: {$ref: "#/components/schemas/Node"}}
        journal:
          description: The changes that wait in Redis, and the age of the oldest
          properties:
            backlog: {type: integer}
            lag_ms: {type: integer}
            is_refilling: {type: boolean}
            shard_problem: {type: string, description: Why some partitions of a Redis Cluster cannot be reached}
        redis:
          description: Its memory; without maxmemory there is no max_bytes
          properties: {used_bytes: {type: integer}, max_bytes: {type: integer}}
        now_ms: {type: integer}
    Channel:
      properties:
        name: {type: string}
        state: {$ref: "#/components/schemas/ChannelState"}
        share: {type: number, minimum: 0, maximum: 1, description: "What it is due: the mean over the routes that take payments"}
        measured_share: {type: number, minimum: 0, maximum: 1, description: "What it carried lately, over all gateways"}
        alive: {type: boolean, description: Every verdict allows it}
        serving: {type: boolean, description: "It can get traffic, though a standby has no share"}
        last_resort: {type: boolean, description: "It is out, and some route uses it all the same"}
        reason: {type: string}
        cause: {$ref: "#/components/schemas/Cause"}
        since_ms: {type: integer, description: "When the state last changed, whatever changed it"}
        priority: {type: integer}
        weight: {type: number, description: "After overrides, failure rate and ramp"}
        configured_weight: {type: integer}
        force_off: {$ref: "#/components/schemas/Overridden"}
        weight_override: {$ref: "#/components/schemas/Overridden"}
        health: {type: object, description: "Each probe's last result, and recovery's progress"}
        traffic: {type: object, description: Counts by outcome and latency over all gateways}
    TrendSample:
      description: A channel's shares at a point, and its attempts since the point before
      properties:
        share: {type: number}
        measured_share: {type: number, description: Absent while no channel carries anything}
        successes: {type: integer}
        failures: {type: integer}
        timed: {type: integer, description: How many attempts latency_sum_ms covers}
        latency_sum_ms: {type: number}
    Route:
      description: A route that chooses a channel
      properties:
        name: {type: string, examples: [wallet, "routes[2]", default]}
        channels: {$ref: "#/components/schemas/Names"}
        serving: {$ref: "#/components/schemas/Names", description: "Its channels that are in rotation"}
        mode: {enum: [enforce, observe], description: "An observed route moves no traffic"}
        last_resort: {$ref: "#/components/schemas/Names", description: "What it uses while none is"}
        shares: {$ref: "#/components/schemas/Shares"}
        failing: {type: boolean, description: "On some gateway, its newest payments have all failed"}
        suspended: {$ref: "#/components/schemas/Names", description: "Channels that a gateway keeps off this route only"}
        declining: {$ref: "#/components/schemas/Names", description: "Channels that have approved almost nothing for a minute, while a peer approves"}
        approval: {$ref: "#/components/schemas/Approval"}
    Approval:
      description: "What has been learned of a route. Absent without prefer: approval"
      properties:
        segment_by: {$ref: "#/components/schemas/Names", description: "The fields whose values have rates of their own"}
        channels: {$ref: "#/components/schemas/ApprovalRates", description: Over all segments}
        shares: {$ref: "#/components/schemas/Shares", description: "Of the payments whose segment is not learned apart"}
        segments:
          description: Those that are learned apart, the busiest first
          type: array
          items:
            properties:
              value: {type: string}
              traffic: {type: number, minimum: 0, maximum: 1, description: "Its part of the route's latest payments"}
              channels: {$ref: "#/components/schemas/ApprovalRates"}
              shares: {$ref: "#/components/schemas/Shares"}
    ApprovalRates:
      description: By channel, for those that have had attempts
      additionalProperties:
        properties:
          rate: {type: number, minimum: 0, maximum: 1, description: Absent when it is not known how most of the attempts ended}
          samples: {type: integer, description: The first attempts that it rests on}
          behind: {$ref: "#/components/schemas/Names", description: The channels that are shown to approve more}
    Names: {type: array, items: {type: string}}
    Shares:
      description: The part of a route's traffic that each of its channels is due
      additionalProperties: {type: number, minimum: 0, maximum: 1}
    Overridden:
      properties:
        by: {type: string}
        reason: {type: string}
        cause: {$ref: "#/components/schemas/Cause"}
        at_ms: {type: integer}
        until_ms: {type: integer}
        weight: {type: integer}
    Node:
      properties:
        name: {type: string}
        live: {type: boolean}
        stuck: {type: boolean, description: "It reports, but has kept an old routing table for 2 s"}
        silent_ms: {type: integer}
        versions_behind: {type: integer}
        config_id: {type: string, description: Identifies the configuration that a gateway runs}
        journal_problem: {type: string, description: Why this daemon cannot write or read the journal}
    Cause:
      description: A reason for programs. What an earlier release stored has none
      required: [kind]
      properties:
        kind:
          enum: [probe_failing, ejected, recovery_timed_out, forced_off, maintenance, ramping, probes_pass,
            some_probes_failed, probe_inconclusive, waiting_for_probes, no_probes, no_verdict, stale_verdict, restored_now,
            restored, weight_set, weight_reset, override_expired, weight_expired, ejection_expired, maintenance_ended]
        probe: {enum: [tcp, http, trade]}
        finding: {enum: [credentials, rate_limited, rejected, inconclusive]}
        detail: {type: string, description: "A probe's error, a gateway's evidence or an operator's own words"}
        by: {type: string}
        wait_ms: {type: integer, description: The least time that the channel stays out}
        percent: {type: integer, description: How far the ramp has come}
        weight: {type: integer}
        still: {$ref: "#/components/schemas/Cause", description: "What keeps the channel out, though this no longer does"}
    RoutingEvent:
      properties:
        at_ms: {type: integer}
        channel: {type: string}
        was: {$ref: "#/components/schemas/ChannelState"}
        state: {$ref: "#/components/schemas/ChannelState"}
        from: {type: string, description: "With to, the largest part of the traffic that moved; none stands for no channel"}
        to: {type: string}
        from_channels: {$ref: "#/components/schemas/Names", description: "Every channel that traffic left"}
        to_channels: {$ref: "#/components/schemas/Names", description: "Every channel that it went to"}
        emptied_routes: {$ref: "#/components/schemas/Names", description: "Left with no channel in rotation, or without a last resort in use"}
        last_resort_routes: {$ref: "#/components/schemas/Names", description: "Those of them that go on with a last resort"}
        action: {type: string}
        by: {type: string}
        reason: {type: string}
        cause: {$ref: "#/components/schemas/Cause"}
    Payment:
      properties:
        attempt: {type: string}
        kind: {const: refund, description: Absent from a payment}
        key: {type: string}
        refund: {type: string, description: Your number for a refund}
        order: {type: string}
        payment: {type: string, description: The attempt whose money a refund returns}
        identity: {type: string}
        status: {$ref: "#/components/schemas/PaymentState"}
        channel: {type: string, description: Absent from a refund for an order that was never seen}
        diverted_from: {type: string, description: "The channel whose turn it was, if that was out, paused, suspended or ramping"}
        amount: {type: integer}
        paid_amount: {type: integer, description: "What a verified success said, where that is not amount"}
        currency: {type: string}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        channel_reference: {type: string, description: "The name by which its channel knows it"}
        expires_at: {type: string, format: date-time, description: Until when it can be paid}
        conflict: {properties: {kind: {type: string}, open: {type: boolean}}}
    PaymentHistory:
      allOf: [$ref: "#/components/schemas/Payment"]
      properties:
        rev: {type: integer, description: Rises with every change}
        askable: {type: boolean, description: "Of an open attempt in /v1/orders; a provider or the service can be asked about it"}
        cancellable: {type: boolean, description: Of an open attempt in /v1/orders; it can be asked to close}
        refunded: {type: integer, description: Of a payment; what its SUCCEEDED refunds returned}
        refunding: {type: integer, description: Of a payment; reserved by refunds that are open or in conflict}
        refundable: {type: integer, description: Of a payment that has an amount and has not ended unpaid; what is left}
        refunds:
          description: Of a payment; the newest 100
          type: array
          items: {$ref: "#/components/schemas/PaymentHistory"}
        refunds_omitted: {type: integer, description: How many older refunds are only in the sums}
        queries: {type: integer}
        last_query: {type: string}
        next_query_at: {type: string, format: date-time}
        timeline:
          type: array
          items:
            properties:
              at: {type: string, format: date-time}
              event: {enum: [claim, pin, transition, conflict, conflict_closed, lock_ended, noted, upgrade]}
              source: {type: string}
              from: {$ref: "#/components/schemas/PaymentState"}
              status: {$ref: "#/components/schemas/PaymentState"}
              channel: {type: string}
              detail: {type: string}
              actor: {type: string}
              reference: {type: string}
    Outbox:
      properties:
        receivers:
          type: array
          items:
            properties:
              receiver: {type: string}
              waiting: {type: integer}
              dead: {type: integer}
              oldest: {type: string, format: date-time}
        events:
          type: array
          items:
            properties:
              id: {type: string}
              type: {type: string}
              subject: {type: string}
              receiver: {type: string}
              created_at: {type: string, format: date-time}
              dead: {type: boolean}
              failures: {type: integer}
              next_try_at: {type: string, format: date-time}
              last_error: {type: string}
    Leg:
      required: [from, to, amount]
      properties:
        from: {type: string}
        to: {type: string}
        amount: {type: integer, minimum: 1}
    NewHold:
      required: [payment_key, legs]
      properties:
        payment_key: {type: string}
        identity: {type: string}
        legs: {type: array, minItems: 1, maxItems: 16, items: {$ref: "#/components/schemas/Leg"}}
    ReplicaLag:
      description: Only in an answer that was read from database.read_url.
      properties:
        state: {enum: [CURRENT, BEHIND, PAUSED, CUT_OFF, UNKNOWN]}
        behind_ms: {type: integer, description: It has every commit that is older than this. Absent when that is unknown.}
    Report:
      properties:
        from: {type: string, format: date}
        to: {type: string, format: date}
        zone: {type: string}
        current: {type: boolean, description: False when Redis or the primary may hold later changes.}
        replica: {$ref: "#/components/schemas/ReplicaLag"}
        channels: {type: array, items: {$ref: "#/components/schemas/ReportChannel"}}
        without_channel:
          description: Refunds of orders that were never seen, if there are any. Its name is empty.
          allOf: [{$ref: "#/components/schemas/ReportChannel"}]
        approval_gain: {type: array, description: Empty when nothing was shifted., items: {$ref: "#/components/schemas/ApprovalGain"}}
        unshifted_routes: {$ref: "#/components/schemas/Names", description: "The routes with prefer: approval that are not in approval_gain."}
        incidents: {type: array, description: Oldest first., items: {$ref: "#/components/schemas/Incident"}}
    ApprovalGain:
      description: "An estimate of what prefer: approval gained on a route, over the configured weights. report.md has the method."
      properties:
        route: {type: string, description: "Its name, or its id if it is not configured."}
        configured: {type: boolean, description: "False if the route was removed, or its match has changed."}
        attempts: {type: integer, description: The first attempts made while its shares were shifted.}
        succeeded: {type: integer}
        explored: {type: integer, description: Those of attempts on a channel that had less than its weight.}
        estimated_gain: {type: integer, description: "How many more succeeded than would have by weight. Negative for a loss. Absent while explored is under 10."}
        margin: {type: integer, description: "The true gain is within this of the estimate about 95% of the time. Absent with estimated_gain."}
        estimate: {const: true}
    ReportChannel:
      allOf:
        - $ref: "#/components/schemas/ReportFigures"
        - properties:
            name: {type: string}
            statement_zone: {type: string, description: Where the days of its fees begin.}
            days:
              type: array
              items:
                allOf:
                  - $ref: "#/components/schemas/ReportFigures"
                  - properties: {date: {type: string, format: date}}
    ReportFigures:
      description: Counts are of all currencies, and amounts of one.
      allOf:
        - $ref: "#/components/schemas/ReportAmounts"
        - properties:
            attempts: {type: integer, description: The sum of the next five.}
            succeeded: {type: integer}
            declined: {type: integer}
            cancelled: {type: integer}
            released: {type: integer}
            open: {type: integer}
            conflicts: {type: integer, description: Payments and refunds with an open conflict.}
            unguarded: {type: integer, description: Successes that never passed the gateway.}
            paid_without_amount: {type: integer}
            refunds: {type: integer, description: Those that succeeded.}
            open_refunds: {type: integer}
            refunds_without_amount: {type: integer}
            fee_days: {type: integer, description: How many days fee_total covers.}
            approval_rate: {type: number, description: "Succeeded, of succeeded and declined, without the unguarded. Absent if there are none."}
            other_currencies: {type: array, items: {$ref: "#/components/schemas/ReportAmounts"}}
    ReportAmounts:
      description: In minor units.
      properties:
        currency: {type: string, description: Absent for payments that named none.}
        paid_total: {type: integer}
        refunded_total: {type: integer}
        conflict_total: {type: integer, description: "Charged in open conflicts, and not in paid_total."}
        fee_total: {type: integer, description: Absent if no statement gave it.}
    Incident:
      description: A channel's time out of rotation. incidents.md says how each figure is counted.
      properties:
        channel: {type: string}
        from: {type: string, format: date-time}
        out_at: {type: string, format: date-time}
        to: {type: [string, "null"], format: date-time, description: Null while it lasts.}
        length_ms: {type: integer}
        cause: {enum: [probes, live_traffic, route_failing, suspended, operator, maintenance, unrecorded]}
        reason: {type: string}
        reason_cause: {$ref: "#/components/schemas/Cause"}
        by: {type: string}
        ending: {enum: [ongoing, back, removed, unrecorded]}
        period_only: {type: boolean, description: Only the report's days are counted.}
        failed: {type: integer}
        recovered: {type: integer}
        lost: {type: integer}
        unknown: {type: integer}
        rerouted: {type: integer}
        saved: {type: integer}
        repeats_stopped: {type: integer}
        turned_away: {type: integer}
        unguarded_failed: {type: integer}
        unguarded_rerouted: {type: integer}
        amounts:
          description: The money behind the counts of the same names, in minor units, for each currency.
          type: array
          items:
            properties:
              currency: {type: string}
              failed: {type: integer}
              recovered: {type: integer}
              lost: {type: integer}
              unknown: {type: integer}
              rerouted: {type: integer}
              saved: {type: integer}
        turned_away_amounts:
          type: array
          items: {properties: {currency: {type: string}, payments: {type: integer}, total: {type: integer}}}
    CurrencySums:
      description: One for each currency, in minor units
      type: array
      items: {properties: {amount: {type: integer}, currency: {type: string}}}
