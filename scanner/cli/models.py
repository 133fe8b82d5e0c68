"""`mirscan models`: say what ships, or what a model file holds."""

import textwrap

import click


@click.command("models")
@click.argument("names", metavar="[NAME|FILE]...", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    """List the models that ship with mirscan, or describe the given ones."""
    from scanner.models.files import ARCHITECTURES, DEFAULT_MODEL, load_model, model_path

    entries = []
    for name in names or ARCHITECTURES:
        model = load_model(name)
        facts = {
            "architecture": model.animal.classifier.architecture,
            "source": model.source,
            "trained on": model.training_data,
        }
        lines = [
            textwrap.fill(fact, 100, initial_indent=f"  {key:<14}", subsequent_indent=" " * 16)
            for key, fact in facts.items()
        ]
        title = model.name + " (the default)" * (name == DEFAULT_MODEL)
        file = f"  {'file':<14}{click.format_filename(model_path(name))}"
        entries.append("\n".join([title, *lines, file]))
    click.echo("\n\n".join(entries))
