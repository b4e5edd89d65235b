"""What a run leaves for programs: its run file, its commit message and its workflow outputs."""

from job import __version__, urls
from job.config.access import without_keys
from job.cost.bill import billed_minutes, cost_usd
from job.outcomes import Run
from job.text import count, timestamp


def run_record(run: Run) -> dict[str, object]:
    return {
        "run_id": run.id,
        "version": __version__,
        "started_at": timestamp(run.started_at),
        "wall_s": round(run.wall_s, 1),
        "billed_minutes": billed_minutes(run.wall_s),
        "cost_usd": cost_usd(run),
        "new_articles": run.new_articles,
        "revised_articles": run.revised_articles,
        "stopped_by": run.stopped_by,
        "sources": [
            {
                "id": outcome.source.id,
                "url": urls.as_typed(without_keys(outcome.source.url)),
                "status": outcome.status.value,
                "concerns": outcome.health.history.concern_names,
                "found": outcome.listing.found,
                "new_articles": outcome.new_articles,
                "revised_articles": outcome.tally.revised,
                "rolled_over": outcome.listing.rolled_over,
                "waiting": outcome.waiting,
                "given_up": outcome.tally.given_up,
                "requests": outcome.requests,
                "seconds": round(outcome.seconds, 2),
                "error": outcome.message,
            }
            for outcome in run.outcomes
        ],
    }


def commit_message(run: Run) -> str:
    revisions = f" and {count(run.revised_articles, 'revision')}" if run.revised_articles else ""
    return f"Add {count(run.new_articles, 'article')}{revisions} from run {run.id}"


def outputs(run: Run) -> dict[str, object]:
    return {
        "run_id": run.id,
        "new_articles": run.new_articles,
        "revised_articles": run.revised_articles,
        "matched_articles": run.news.matched,
        "healthy_sources": sum(outcome.status.healthy for outcome in run.outcomes),
        "unhealthy_sources": sum(outcome.unhealthy for outcome in run.outcomes),
        "billed_minutes": billed_minutes(run.wall_s),
        "cost_usd": cost_usd(run),
        "articles_dir": run.articles_dir,
        "unpushed": str(run.unpushed).lower(),
    }
