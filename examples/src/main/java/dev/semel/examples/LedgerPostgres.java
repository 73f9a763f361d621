package dev.semel.examples;

import dev.semel.OnFailure;
import dev.semel.ParameterizedProvider;
import dev.semel.Params;
import dev.semel.Pipeline;
import dev.semel.postgres.Postgres;

/**
 * The {@link Ledger}, which writes to PostgreSQL: an entry for each payment, and a row for each
 * account. It takes {@code --param postgres.url=JDBC_URL}.
 */
public final class LedgerPostgres implements ParameterizedProvider {
  @Override
  public Pipeline pipeline(Params params) {
    var database = Postgres.at(params.require("postgres.url"));
    var ledger = Pipeline.named("ledger-postgres").onFailure(OnFailure.deadLetter());

    var balances = Ledger.balances(ledger);
    balances.write(database.append("entries", Ledger.Balance.class).key("account", String.class));
    balances.write(
        database
            .upsert("accounts", Ledger.Balance.class)
            .key("account", String.class)
            .without("id"));
    return ledger;
  }
}
