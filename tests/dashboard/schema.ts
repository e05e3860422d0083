// The type of a dashboard file, put together from Grafana's own. Grafana leaves a panel's options and queries
// untyped, since they depend on its kind; here each kind has its own.

import type * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import type * as prometheus from "@grafana/grafana-foundation-sdk/prometheus";
import type * as stat from "@grafana/grafana-foundation-sdk/stat";
import type * as table from "@grafana/grafana-foundation-sdk/table";
import type * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";

/** As JSON writes it: an enum is its text. */
type Json<T> = 0 extends 1 & T ? T : T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;

/** Grafana fills in a default for each option that is left out. */
type Defaulted<T> = T extends object ? { [K in keyof T]?: Defaulted<T[K]> } : T;

type With<T, Changes> = Omit<T, keyof Changes> & Changes;

/** The SDK has no type for a query of the PostgreSQL source, so these are the fields that ours use. */
type SqlQuery = { refId: string; editorMode: "code"; rawQuery: true; format: "table" | "time_series"; rawSql: string };

type Panel<Kind, Options, Custom> = With<
  dashboard.Panel,
  {
    type: Kind;
    options: Defaulted<Options>;
    targets: Omit<prometheus.Dataquery, "_implementsDataqueryVariant">[] | SqlQuery[];
    fieldConfig: With<dashboard.FieldConfigSource, { defaults: With<dashboard.FieldConfig, { custom?: Defaulted<Custom> }> }>;
  }
>;

type AnyPanel =
  | dashboard.RowPanel
  | Panel<"stat", stat.Options, never>
  | Panel<"table", table.Options, table.FieldConfig>
  | Panel<"timeseries", timeseries.Options, timeseries.FieldConfig>;

export type Dashboard = Json<With<dashboard.Dashboard, { panels: AnyPanel[] }>>;
