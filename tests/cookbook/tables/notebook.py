import pandas as pd

raw = pd.DataFrame(
    {"city": [" oslo", "LIMA ", None], "date": ["2026-01-03", "?", "2026-02-01"], "price": ["$1,200", "-", "$3"]}
)


def clean(table):
    kept = table.dropna(subset=["city"])
    return kept.assign(
        city=kept["city"].str.strip().str.title(),
        date=pd.to_datetime(kept["date"], errors="coerce", format="%Y-%m-%d"),
        price=pd.to_numeric(kept["price"].str.replace(r"[$,]", "", regex=True), errors="coerce"),
    )


def mean_by_city(table):
    return table.groupby("city")["price"].mean()


def monthly(table):
    return table.groupby(table["date"].dt.month).agg(n=("price", "size"), total=("price", "sum"))


tidy = clean(raw)
