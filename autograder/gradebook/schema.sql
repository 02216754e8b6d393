-- Rows of submissions, runs and marks are never changed or deleted: they are the history.

CREATE TABLE blobs (digest TEXT PRIMARY KEY, data BLOB NOT NULL);  -- SHA-256; zlib

CREATE TABLE assignments (
    name TEXT PRIMARY KEY,
    seed TEXT NOT NULL,
    suite TEXT NOT NULL REFERENCES suites,  -- the one that counts
    outline TEXT NOT NULL  -- JSON: the title, and the points of exercises and questions
);

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,  -- as the download has it; the roster is applied on reading
    origin TEXT NOT NULL,   -- JSON
    files TEXT NOT NULL,    -- JSON: each name with its blob
    problem TEXT NOT NULL,  -- why the files could not be taken in
    received TEXT NOT NULL
);
CREATE INDEX submissions_of ON submissions (assignment, student);

CREATE TABLE suites (
    digest TEXT PRIMARY KEY,
    files TEXT NOT NULL  -- JSON: the manifest, reference, tests and mistakes, each with its blob
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    submission INTEGER NOT NULL REFERENCES submissions,
    suite TEXT NOT NULL REFERENCES suites,
    seed TEXT NOT NULL,
    versions TEXT NOT NULL,
    device TEXT NOT NULL,
    confined INTEGER NOT NULL,
    time TEXT NOT NULL,
    brief TEXT NOT NULL,  -- JSON: what lists and exports need of the result
    result TEXT NOT NULL  -- JSON
);
CREATE INDEX runs_of ON runs (submission);

-- Each student's submission that counts, and its run of record, if there is one yet.
CREATE TABLE current (
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    submission INTEGER NOT NULL REFERENCES submissions,
    run INTEGER REFERENCES runs,
    published INTEGER,  -- the run that the student's page under --out shows
    PRIMARY KEY (assignment, student)
);

-- The newest row for an item holds.
CREATE TABLE marks (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    item TEXT NOT NULL,  -- a question, an exercise, or "total" for all exercises together
    points REAL,         -- NULL leaves the item as it is, and only comments
    comment TEXT NOT NULL,
    author TEXT NOT NULL,
    time TEXT NOT NULL,
    basis TEXT NOT NULL  -- the automatic score, or the answer's digest, that the author saw
);
CREATE INDEX marks_of ON marks (assignment, student, item);

CREATE TABLE rubric (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    question TEXT NOT NULL,
    points REAL NOT NULL,
    comment TEXT NOT NULL
);

CREATE TABLE people (id TEXT PRIMARY KEY, person TEXT NOT NULL);  -- the roster; JSON

-- Whose a submission is, where staff have said so.
CREATE TABLE matches (
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    people TEXT NOT NULL,  -- JSON
    PRIMARY KEY (assignment, student)
);
