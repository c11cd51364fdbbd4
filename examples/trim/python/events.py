"""The tool that the three Python examples serve."""

from typing import Annotated

from pydantic import BaseModel, Field


class Room(BaseModel):
    building: str = Field(pattern="^[A-Z]$")
    floor: int | None = None


class Event(BaseModel):
    title: str = Field(description="The title as it was stored.")
    description: str | None = Field(default=None, description="The agenda, if the event has one.")
    invited: int = Field(description="How many people were invited.")


def create_event(
    title: Annotated[str, Field(description="What the event is called.")],
    description: Annotated[str | None, Field(description="The agenda.")] = None,
    reminder_minutes: int | None = 10,
    guests: list[str] | None = None,
    room: Room | None = None,
) -> Event:
    """Creates a calendar event.

    Each guest is sent an invitation.
    A null reminder turns the reminder off.
    """
    return Event(title=title, description=description, invited=len(guests or []))
