BEGIN TRANSACTION;
CREATE TABLE points (
    id INTEGER PRIMARY KEY, study INTEGER NOT NULL REFERENCES studies, parameters TEXT NOT NULL,
    UNIQUE (study, parameters)
);
INSERT INTO "points" VALUES(1,1,'{"n": 1}');
INSERT INTO "points" VALUES(2,1,'{"n": 0}');
CREATE TABLE replicates (
    point INTEGER NOT NULL REFERENCES points, replicate INTEGER NOT NULL,
    outcome TEXT NOT NULL, failure TEXT,
    PRIMARY KEY (point, replicate)
) WITHOUT ROWID;
INSERT INTO "replicates" VALUES(1,0,'{"value": 0.7119045520196832}',NULL);
INSERT INTO "replicates" VALUES(1,1,'{"value": 0.406929723912961}',NULL);
INSERT INTO "replicates" VALUES(2,0,'{"value": NaN}','value is NaN');
INSERT INTO "replicates" VALUES(2,1,'{"value": NaN}','value is NaN');
CREATE TABLE studies (
    id INTEGER PRIMARY KEY, function TEXT NOT NULL, fingerprint TEXT NOT NULL, seed TEXT NOT NULL,
    UNIQUE (fingerprint, seed)
);
INSERT INTO "studies" VALUES(1,'old.py:f','9c3a162f541c80900c331e2bce98159b','7');
COMMIT;
PRAGMA application_id = 1919117419;
PRAGMA user_version = 1;
