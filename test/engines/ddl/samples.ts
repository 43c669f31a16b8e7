export const STARROCKS = `CREATE TABLE \`orders\` (
  \`day\` date NOT NULL COMMENT "the \\"day\\"; it's (local",
  \`id\` bigint(20) NOT NULL COMMENT "",
  \`price\` decimal64(7, 2) NULL DEFAULT "0",
  \`tags\` struct<a int(11), b array<varchar(9)>> NULL,
  \`Größe\` varchar(65533) NULL,
  INDEX by_id (\`id\`) USING BITMAP
) ENGINE=OLAP
PRIMARY KEY(\`day\`, \`id\`)
COMMENT "ORDER BY (nothing)"
PARTITION BY RANGE(\`day\`)
(PARTITION p1 VALUES [("0000-01-01"), ("2024-02-01")),
PARTITION p2 VALUES [("2024-02-01"), ("2024-03-01")),
PARTITION p3 VALUES [("2024-03-01"), (MAXVALUE)))
DISTRIBUTED BY HASH(\`id\`) BUCKETS 12
ORDER BY(\`price\`)
PROPERTIES (
"colocate_with" = "by_id",
"replication_num" = "3"
);`;

export const DORIS = `CREATE TABLE \`visits\` (
  \`at\` datetimev2(3) NOT NULL,
  \`user\` largeint NULL,
  \`site\` int NULL,
  \`hits\` bigint SUM NULL DEFAULT "0"
) ENGINE=OLAP
AGGREGATE KEY(\`at\`, \`user\`, \`site\`)
AUTO PARTITION BY RANGE (date_trunc(\`at\`, 'month'))
()
DISTRIBUTED BY HASH(\`site\`) BUCKETS AUTO
PROPERTIES (
"replication_allocation" = "tag.location.a: 1, tag.location.b: 1"
);`;

export const SPARK = `CREATE TABLE spark_catalog.shop.lines (
  key BIGINT COMMENT 'the users\\' own',
  extra MAP<STRING, DECIMAL(9,2)>,
  note STRING,
  region STRING)
USING parquet
PARTITIONED BY (region)
CLUSTERED BY (KEY)
SORTED BY (note ASC)
INTO 8 BUCKETS
TBLPROPERTIES ('a' = 'b')`;

export const POSTGRESQL = `CREATE FUNCTION public.f() RETURNS void AS $$ CREATE TABLE inner_one (a int); -- it's
$$ LANGUAGE sql;
-- CREATE TABLE old (a int);
CREATE TABLE public."Events" (
    id integer NOT NULL,
    path character varying(20) DEFAULT '\\'::character varying,
    amount numeric(12,2),
    weight double precision,
    seen timestamp(3) without time zone,
    ids bigint[],
    CONSTRAINT positive CHECK ((id > 0)),
    PRIMARY KEY (id)
)
PARTITION BY RANGE (seen);
CREATE TABLE public.e1 PARTITION OF public."Events" FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');
ALTER TABLE ONLY public."Events" ATTACH PARTITION public.e2 DEFAULT;`;
