"""Ready lessons, in the order of teaching. The first nine are the tour."""

from dataclasses import dataclass, replace

from regression.runs.settings import Settings
from regression.share.lessons import Lesson, first_lesson
from regression.tables.examples import GeneratedLine

# The parts of the page. The data, descent's line and its equation are always there.
PARTS = {
    "mse",  # the MSE, as a number
    "valley",  # the third chart
    "rate",  # the first slider
    "iterations",  # the second
    "curve",  # the first chart
    "player",
    "exact",  # the exact line, its equation, the optimum and the least MSE
    "verdict",
    "limit",  # its mark on the first slider
    "axes",  # the steep and the flat axis in the valley
    "readouts",
    "scaling",  # the third slider
    "rest",  # the sidebar, pins, captions and tabs
}


@dataclass(frozen=True)
class Scene:
    lesson: Lesson
    text: str
    task: str  # one thing to try
    introduces: tuple[str, ...] = ()  # the parts that appear here, and stay
    misses: bool = False  # draw each row's miss


CARS = first_lesson("mtcars")
SCENES = {
    "Guess a line": Scene(
        CARS.with_settings(iterations=0),
        "Each dot is a car, placed by its weight (wt, in 1,000 lb) and its miles per gallon (mpg). The "
        "blue line predicts mpg from weight, and the gray sticks are its misses. Two coefficients set the "
        "line: its slope, and its intercept, the height at zero weight.",
        "Drag each end of the blue line into the dots, to make the misses short.",
        misses=True,
    ),
    "The cost": Scene(
        CARS.with_settings(iterations=0),
        "To score a line, square each miss and take the average: that is the line's cost, the mean "
        "squared error or MSE. The second chart is a map of a valley, where each point is one line and "
        "its height is that line's cost. A gray ring joins lines of equal cost, and the inner rings are "
        "lower.",
        "Drag the point on the map. Can you get the MSE under 10?",
        ("mse", "valley"),
        misses=True,
    ),
    "One step": Scene(
        CARS.with_settings(learning_rate=0.05, iterations=1),
        "The gradient says which way is steepest uphill, straight across the rings, and how steep that "
        "is. Gradient descent steps the opposite way, which need not be toward the bottom. The step is "
        "the gradient times a number that you choose, the learning rate.",
        "Move the learning rate. Which one gives the lowest MSE after this one step?",
        ("rate",),
    ),
    "Crawl": Scene(
        CARS.with_settings(learning_rate=0.01),
        "Now repeat the step: each repeat is an iteration, and thin lines are earlier ones. Descent has "
        "converged when it reaches the exact answer, in green, whose cost is the least possible. With a "
        "small rate it soon drops to the valley's floor, then crawls along it.",
        "Press Play. Then raise the learning rate until it converges.",
        ("iterations", "curve", "player", "exact", "verdict"),
    ),
    "Zigzag": Scene(
        CARS.with_settings(learning_rate=0.163, iterations=40),
        "A larger rate takes longer steps, up to a limit that is marked on the slider. Just under it, "
        "each step overshoots the floor and lands on the far side, only a little lower than it began. The "
        "path zigzags.",
        "Press Play, and watch the line swing over the dots and back.",
        ("limit",),
    ),
    "Cliff": Scene(
        CARS.with_settings(learning_rate=0.2, iterations=50),
        "Past the limit, each overshoot lands higher than the one before, and descent diverges. The cost "
        "blows up so fast that it needs a log scale, where each mark multiplies the last. A number such "
        "as 2e18 is a 2 with 18 zeros.",
        "Lower the learning rate to just under the limit, and raise it again.",
    ),
    "Two axes": Scene(
        CARS.with_settings(learning_rate=0.15, iterations=100),
        "The two straight lines through the answer are the valley's steep and flat axes, and how sharply "
        "it bends along each is its eigenvalue, λ (lambda). A step along one covers rate × λ of the "
        "distance, so past 2 ÷ steep λ it overshoots by more than it gains. Any lower rate barely moves "
        "along the flat axis.",
        "Raise the iterations until it converges. Steep λ ÷ flat λ, the condition number, is why it takes "
        "so many.",
        ("axes", "readouts"),
    ),
    "Scaled": Scene(
        CARS.with_settings(learning_rate=0.5, iterations=50, scaling="standardize"),
        "Standardizing shifts the weights to average 0, and shrinks or stretches them to a typical size "
        "of 1. The best line is the same, with other coefficients on the map, but the valley becomes a "
        "round bowl. With both eigenvalues alike, descent heads almost straight for the answer.",
        "Move Scaling to None and back, and watch the condition number.",
        ("scaling",),
    ),
    "Your data": Scene(
        CARS,
        "That is all of it: the eigenvalues say which rates converge, and scaling evens them out. The same "
        "holds for any table. Its formula names what to predict, then ~, then what to predict it from.",
        "Upload a spreadsheet in the sidebar, or pick another example there.",
        ("rest",),
    ),
    "Momentum": Scene(
        replace(
            CARS.with_settings(learning_rate=0.1, iterations=250, method="momentum"),
            pins=(replace(CARS.settings, iterations=250),),
        ),
        "Momentum adds most of the last step to each new one. It gathers speed along the floor, where the "
        "pinned run of plain descent crawls.",
        "Press Play, and watch it overshoot the answer and swing back.",
    ),
    "Mini-batch noise": Scene(
        CARS.with_settings(
            learning_rate=0.3, iterations=100, scaling="standardize", method="minibatch", batch_size=2
        ).with_view(log=True),
        "Each step looks at only two rows, a mini-batch. Each pair pulls its own way, so the path wanders "
        "about the answer.",
        "Raise the batch size in the sidebar.",
    ),
    "Overfit": Scene(
        Lesson("wave", "y ~ poly(x, 12, raw = TRUE)", Settings(0.2, 1_000_000, "standardize"), holdout=0.4),
        "Some rows are held out, to test the curve on. Descent finds the wave first and the noise last, so "
        "their MSE falls and then climbs.",
        "Lower the iterations to the triangle.",
    ),
    "Looks converged": Scene(
        Lesson(
            "generated",
            "y ~ x",
            Settings(1e-5, 100, cost="mse", start=(0.5, 0.5), distance=0.001),
            GeneratedLine(slope=4, intercept=3, noise=0, size=400, span=399),
        ),
        "The MSE has gone flat and the line looks perfect, yet the intercept is far from right.",
        "Raise the iterations until it converges.",
    ),
    "Collinear": Scene(
        Lesson("longley", "Employed ~ GNP + Year", Settings(0.5, 500, scaling="standardize")),
        "GNP and Year rise together, so the valley stays narrow even after standardizing.",
        "Move Scaling to Whiten, which separates them.",
    ),
    "Parabola": Scene(
        Lesson("line", "y ~ x - 1", Settings(0.022, 20, cost="mse")),
        "With one coefficient the cost is a parabola. At this rate each step overshoots, but lands lower.",
        "Find the rate that reaches the bottom in one step.",
    ),
    "First line": Scene(
        first_lesson("line"),
        "Ten points on a line. Three steps remove 99% of the MSE, and the rest takes thousands.",
        "Open Step by step below, to follow the first step by hand.",
    ),
}
TOUR = list(SCENES)[:9]


def lesson_of(title: str) -> Lesson:
    return replace(SCENES[title].lesson, scene=title, automatic=False)


def scene_of(lesson: Lesson) -> Scene | None:
    """A scene lasts while the visitor tries things on its model, unless the answer is hidden."""
    scene = SCENES.get(lesson.scene)
    if not scene or lesson.view.hidden:
        return None
    same_model = scene.lesson.data == lesson.data and scene.lesson.formula == lesson.formula
    return scene if same_model else None


def parts_shown(lesson: Lesson) -> set[str]:
    """In the tour, only what has been introduced. It also has "misses" where those are drawn."""
    scene = scene_of(lesson)
    if not scene or lesson.scene not in TOUR:
        return PARTS
    so_far = TOUR[: TOUR.index(lesson.scene) + 1]
    parts = {part for title in so_far for part in SCENES[title].introduces}
    return parts | {"misses"} if scene.misses else parts
