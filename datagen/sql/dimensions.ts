import type { Chunk } from "../chunks.ts";
import { CLOSING_DAYS, FIRST_SALE_DAYS, julianDay, REVIEW_DAYS, SHIPPING_LAG } from "../schema.ts";
import { KEYS_PER_GROUP, keyCounts } from "../sizes.ts";
import type { RetailSpec } from "../spec.ts";
import { type Columns, dateOf, extend, selectTable, sequence } from "./query.ts";
import { elementAt, Random } from "./random.ts";
import { businessId, combination, familyName, givenName, prose, spell } from "./text.ts";
import * as words from "./words.ts";

/** Adds `first_revision` (the key where a row's product or store began) and the dates of its own revision. */
function revisionSteps(key: string): Columns[] {
  const starts = ["1997-10-27", "1997-10-27", "2000-10-27", "1997-10-27", "1999-10-28", "2001-10-27"].map(julianDay);
  return [
    { slot: `(${key} - 1) % ${KEYS_PER_GROUP}` },
    {
      first_revision: `${key} - ${elementAt([0, 0, 1, 0, 1, 2], "slot")}`,
      rec_start_date: dateOf(elementAt(starts, "slot")),
      rec_end_date: `CASE WHEN slot IN (1, 3, 4) THEN ${dateOf(`${elementAt(starts, "slot + 1")} - 1`)} END`,
    },
  ];
}

export function itemQuery({ seed }: RetailSpec, chunk: Chunk): string {
  const item = new Random("item", seed);
  // Half of the later revisions keep the wording of the first.
  const wording = new Random("wording", seed);
  const query = extend(
    sequence("item_sk", chunk),
    ...revisionSteps("item_sk"),
    ...item.seedSteps("item_sk"),
    ...wording.seedSteps(`CASE WHEN ${item.chance("same wording", 0.5)} THEN first_revision ELSE item_sk END`),
    {
      category_id: item.between("category", 1, words.CATEGORIES.length),
      brand_number: item.between("brand", 1, 10),
      manufact_id: item.between("manufacturer", 1, 1000),
      current_price: `CASE WHEN ${item.chance("dear", 0.104)} THEN ${item.between("price", 1000, 9999)}
        WHEN ${item.chance("cheap", 0.35)} THEN ${item.between("price", 9, 499)}
        ELSE ${item.between("price", 9, 999)} END`,
    },
    // Five categories have 4 classes and five have 16.
    { class_id: `1 + ${item.below("class", "CASE WHEN category_id <= 5 THEN 4 ELSE 16 END")}` },
    {
      class_index:
        "class_id - 1 + CASE WHEN category_id <= 5 THEN 4 * (category_id - 1) ELSE 20 + 16 * (category_id - 6) END",
    },
  );
  const values = {
    item_id: businessId("first_revision"),
    item_desc: prose(wording, "description", 200),
    wholesale_cost: `current_price * ${item.between("margin", 20, 70)} // 100`,
    brand_id: "category_id * 1000000 + class_id * 1000 + brand_number",
    brand: `${spell("200 + class_index % 72")} || ' #' || brand_number`,
    class: combination(words.CLASS_STEMS, words.CLASS_ENDINGS, "class_index"),
    category: elementAt(words.CATEGORIES, "category_id - 1"),
    manufact: spell("manufact_id"),
    size: item.pick("size", words.SIZES),
    formulation: `left(${wording.between("batch", 1e8, 1e9 - 1)} || ${wording.pick("tint", words.COLORS)}
      || ${wording.between("lot", 1e8, 1e9 - 1)}, 20)`,
    color: item.pick("color", words.COLORS),
    units: item.pick("units", words.UNITS),
    container: "'Unknown'",
    manager_id: item.between("manager", 1, 100),
    product_name: spell("item_sk"),
  };
  const except = ["item_sk", "item_id", "rec_end_date"];
  return selectTable("item", query, values, { random: item, rowShare: 0.005, except });
}

export function customerQuery({ seed, scale }: RetailSpec, chunk: Chunk): string {
  const keys = keyCounts(scale);
  const customer = new Random("customer", seed);
  const query = extend(sequence("customer_sk", chunk), ...customer.seedSteps("customer_sk"), {
    first_sales_date_sk: customer.between("first sale", ...FIRST_SALE_DAYS),
    first_name: givenName(customer, "first name"),
    last_name: familyName(customer, "last name"),
    birthday: dateOf(customer.between("birthday", julianDay("1924-01-01"), julianDay("1992-12-31"))),
    country_index: customer.below("country", 211),
  });
  const country = combination(words.NAME_STARTS, words.COUNTRY_ENDS, "country_index");
  const values = {
    customer_id: businessId("customer_sk"),
    current_cdemo_sk: customer.between("cdemo", 1, keys.customerDemographics),
    current_hdemo_sk: customer.between("hdemo", 1, keys.householdDemographics),
    current_addr_sk: customer.between("address", 1, keys.addresses),
    first_shipto_date_sk: `first_sales_date_sk + ${SHIPPING_LAG}`,
    salutation: customer.pick("salutation", words.SALUTATIONS),
    preferred_cust_flag: customer.pick("preferred", ["Y", "N"]),
    birth_day: "day(birthday)",
    birth_month: "month(birthday)",
    birth_year: "year(birthday)",
    // Two names are not ASCII, which shows up a loader that mangles text.
    birth_country: `CASE country_index WHEN 0 THEN 'SÃO VERIM' WHEN 1 THEN 'ÎLE DORANE'
      ELSE upper(${country} || ${elementAt(["", "", " ISLES"], "country_index % 3")}) END`,
    login: "NULL",
    email_address: `first_name || '.' || last_name || '@' || lower(hex(${customer.below("domain", 2 ** 24)})) || '.example'`,
    last_review_date_sk: customer.between("review", ...REVIEW_DAYS),
  };
  const except = ["customer_sk", "customer_id", "current_addr_sk", "login"];
  return selectTable("customer", query, values, { random: customer, rowShare: 0.07, except });
}

export function storeQuery({ seed }: RetailSpec, chunk: Chunk): string {
  const revision = new Random("revision", seed);
  const location = new Random("site", seed);
  const query = extend(
    sequence("store_sk", chunk),
    ...revisionSteps("store_sk"),
    ...revision.seedSteps("store_sk"),
    ...location.seedSteps("first_revision"),
  );
  const person = (role: string) => `${givenName(revision, role)} || ' ' || ${familyName(revision, `${role} family`)}`;
  return selectTable("store", query, {
    store_id: businessId("first_revision"),
    closed_date_sk: `CASE WHEN ${revision.chance("closed", 0.25)} THEN ${revision.between("closing", ...CLOSING_DAYS)} END`,
    store_name: spell("first_revision"),
    number_employees: revision.between("employees", 200, 300),
    floor_space: revision.between("floor", 5_000_000, 10_000_000),
    hours: revision.pick("hours", words.OPENING_HOURS),
    manager: person("manager"),
    market_id: revision.between("market", 1, 10),
    geography_class: "'Unknown'",
    market_desc: prose(revision, "market", 100),
    market_manager: person("market manager"),
    division_id: "1",
    division_name: "'Unknown'",
    company_id: "1",
    company_name: "'Unknown'",
    street_number: location.between("number", 1, 999),
    street_name: familyName(location, "street"),
    street_type: location.pick("street type", words.STREET_TYPES),
    suite_number: `'Suite ' || ${location.between("suite", 1, 499)}`,
    city: `${givenName(location, "city")} || 'ville'`,
    county: `${familyName(location, "county")} || ' County'`,
    state: location.pick("state", words.STATES),
    zip: location.between("zip", 10_000, 99_999),
    country: "'United States'",
    gmt_offset: `-100 * ${location.between("zone", 5, 8)}`,
    tax_precentage: revision.between("tax", 0, 11),
  });
}

export function reasonQuery(_spec: RetailSpec, chunk: Chunk): string {
  return selectTable("reason", sequence("reason_sk", chunk), {
    reason_id: businessId("reason_sk"),
    reason_desc: combination(words.RETURN_SUBJECTS, words.RETURN_COMPLAINTS, "reason_sk - 1", " was "),
  });
}
