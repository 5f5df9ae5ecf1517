-- A database as the store of commit a053589 wrote it, copied while the service ran.
-- Pull request 1 was approved and 2 escalated, and both were closed. Then GitHub began
-- to fail: 3 is being judged, 4 waits for a judge, and 5 is only an event in the queue.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2027-01-02 19:35:49');
INSERT INTO goose_db_version VALUES(2,1,1,'2027-01-02 19:35:49');
CREATE TABLE deliveries (
    id          TEXT PRIMARY KEY,
    received_at BIGINT NOT NULL
);
INSERT INTO deliveries VALUES('f240f2ca-90cf-441c-ae97-f803cc9f68a8',1798918549902901);
INSERT INTO deliveries VALUES('2f680cbf-3de5-4254-bd2c-b47e7da41c1f',1798918549923146);
INSERT INTO deliveries VALUES('67d69609-bc6a-483f-b30f-7bd0b4db7ced',1798918549928877);
INSERT INTO deliveries VALUES('00780212-e517-4f13-8011-935204c6f76f',1798918551201065);
INSERT INTO deliveries VALUES('00780212-e517-4f13-8011-935204c6f76f on 1',1798918551269055);
INSERT INTO deliveries VALUES('65f878e6-5006-4cf8-8f74-afb6d9bb5b9c',1798918551455427);
INSERT INTO deliveries VALUES('1c51010c-af5b-4f48-8027-1c6e86178806',1798918551471497);
INSERT INTO deliveries VALUES('293dca9a-52be-4716-b089-6dd19064e9cc',1798918551525382);
INSERT INTO deliveries VALUES('dd86cdcb-bdb1-4dbd-8e6f-a6c4fa461502',1798918551536610);
INSERT INTO deliveries VALUES('7a3fdf5d-b0f1-4f43-8fd7-474c1fd425a5',1798918552454472);
INSERT INTO deliveries VALUES('7a3fdf5d-b0f1-4f43-8fd7-474c1fd425a5 on 2',1798918552530978);
INSERT INTO deliveries VALUES('19dbe131-9ddc-40f7-91a1-eae439b71441',1798918552943264);
INSERT INTO deliveries VALUES('86ca357a-d042-46d3-a9dd-9d0a6574895b',1798918553200189);
INSERT INTO deliveries VALUES('669b86f3-a772-4a13-ad0b-01c99068baf3',1798918553259321);
INSERT INTO deliveries VALUES('f8adab1c-217f-44d5-8596-f168f5aad47c',1798918553273358);
INSERT INTO deliveries VALUES('f2fd840b-f590-4e62-8361-740b3d05e93b',1798918553743273);
INSERT INTO deliveries VALUES('cf052ec5-fb14-44f2-b63e-2519f2d18bf2',1798918553771588);
INSERT INTO deliveries VALUES('4bd62a85-a935-42d4-af5b-f2b897cedcf7',1798918553779085);
INSERT INTO deliveries VALUES('f4d890b0-d353-4c2f-8344-fd633d121fa1',1798918553856041);
INSERT INTO deliveries VALUES('bb6ba69c-861e-4d86-9472-48befcf4f724',1798918553900398);
INSERT INTO deliveries VALUES('41dae5b3-28e0-491d-9e7d-d6a90bc625e7',1798918553909936);
CREATE TABLE repositories (
    id           BIGINT PRIMARY KEY,
    installation BIGINT NOT NULL,
    owner        TEXT NOT NULL,
    name         TEXT NOT NULL,
    first_seen   BIGINT NOT NULL,
    warm_queued  BOOLEAN NOT NULL DEFAULT FALSE,
    warm_commit  TEXT NOT NULL DEFAULT ''
);
INSERT INTO repositories VALUES(5000000001,5000000002,'shop','till',1798918549963102,0,'57b8b213c9325a8fdb35c9763f9ea892020deefa');
CREATE TABLE pulls (
    repository BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    open       BOOLEAN NOT NULL,
    draft      BOOLEAN NOT NULL,
    author     TEXT NOT NULL,
    head_sha   TEXT NOT NULL,
    base_ref   TEXT NOT NULL,
    inputs     TEXT NOT NULL,
    clone_url  TEXT NOT NULL,
    repo_url   TEXT NOT NULL,
    run        TEXT NOT NULL,
    comment    BIGINT NOT NULL,
    escalation TEXT NOT NULL,
    PRIMARY KEY (repository, number)
);
INSERT INTO pulls VALUES(5000000001,1,0,0,'author','57cf7aca35298c13079d63e526fda7ff5b4276c7','main','','http://127.0.0.1:40975/shop/till.git','http://127.0.0.1:40975/shop/till','',5000000015,'null');
INSERT INTO pulls VALUES(5000000001,2,0,0,'author','342a76a7b5a2f6a1863b5cd84e6bbd1667aabd09','main','','http://127.0.0.1:40975/shop/till.git','http://127.0.0.1:40975/shop/till','',5000000035,'{"by":"author","reason":"stuck","at":"2027-01-02T19:35:52.454300278Z"}');
INSERT INTO pulls VALUES(5000000001,3,1,0,'author','b186caa908410b06ab1a17675cd7f301229ed257','main','931f20e31e4f2278ac1bb4dfb50cce58973ae9318a5306a0d88d22478ea154a1','http://127.0.0.1:40975/shop/till.git','http://127.0.0.1:40975/shop/till','6lxtqg4lzlempflzk72myou4ci',0,'null');
INSERT INTO pulls VALUES(5000000001,4,1,0,'author','fe5dc4b4547ffa3be3c87dc6a3176e72bb1884c7','main','1fc49e273fb1dc56fe0a9dc4c14a2e23c2dd214c4469f013138c2bf67f29f6b1','http://127.0.0.1:40975/shop/till.git','http://127.0.0.1:40975/shop/till','foz5jt5apo5xfvi6msanmgssbd',0,'null');
CREATE TABLE runs (
    id           TEXT PRIMARY KEY,
    repository   BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    position     BIGINT NOT NULL,
    job          BIGINT NOT NULL,
    head_sha     TEXT NOT NULL,
    base_ref     TEXT NOT NULL,
    description  TEXT NOT NULL,
    state        TEXT NOT NULL,
    published_at BIGINT,
    report       TEXT NOT NULL DEFAULT 'null',
    UNIQUE (repository, number, position)
);
INSERT INTO runs VALUES('ym3yjhtiz43uqjvplx4py6gqaj',5000000001,1,0,4,'57cf7aca35298c13079d63e526fda7ff5b4276c7','main','','judged',1798918550627484,'{"schema_version":"lattice.eval-run.v1","run_id":"ym3yjhtiz43uqjvplx4py6gqaj","started_at":"2027-01-02T19:35:50.249283446Z","ended_at":"2027-01-02T19:35:50.589008482Z","project":"sample","language":"node","agent":"author","kernel_version":"devel","base_ref":"main","base_sha":"57b8b213c9325a8fdb35c9763f9ea892020deefa","merge_base_sha":"57b8b213c9325a8fdb35c9763f9ea892020deefa","head_sha":"57cf7aca35298c13079d63e526fda7ff5b4276c7","uncommitted":false,"sandboxed":true,"settings":{"per_gate_checks":false,"self_approval":false},"specs":[],"steps":[{"name":"manifest","status":"pass","command":"","exit_code":0,"duration_ms":0,"summary":"","note":"rules from the base branch","checked":true},{"name":"setup","status":"skip","command":"","exit_code":0,"duration_ms":0,"summary":"","note":"nothing to fetch","checked":false},{"name":"spec-lint","status":"skip","command":"lattice/kernel/delivery/gates/spec-lint.sh","exit_code":0,"duration_ms":1,"summary":"","note":"the change has no spec","checked":false},{"name":"unit-test","status":"pass","command":"test ! -e broken","exit_code":0,"duration_ms":12,"summary":"","note":"","checked":true},{"name":"ask","status":"needs_human","command":"if [ -e question ]; then cat question; exit 2; fi","exit_code":2,"duration_ms":7,"summary":"Is this wise?","note":"exited with 2","checked":true},{"name":"ac-coverage","status":"skip","command":"","exit_code":0,"duration_ms":0,"summary":"","note":"this change has no spec, so no criteria were judged","checked":false},{"name":"proof","status":"skip","command":"","exit_code":0,"duration_ms":0,"summary":"","note":"not built yet","checked":false,"unchecked":"not built yet"},{"name":"integrity","status":"skip","command":"","exit_code":0,"duration_ms":0,"summary":"","note":"not built yet","checked":false,"unchecked":"not built yet"}],"criteria":[],"findings":[{"id":"command-asks-aff389d6","step":"ask","rule":"command-asks","severity":"needs_human","file":"","line":0,"message":"ask asks for a person","expected":"if [ -e question ]; then cat question; exit 2; fi exits with 0","seen":"Is this wise?","next":"A maintainer reads its output, and approves if all is well.","digest":"3051c01de54de0d1da32e1ee4e2880391f7270b3a96ddb2422b0a3b7fea6fdfa","waivable":false}],"verdict":"needs_human","headline":"A person must decide: ask asks for a person","partial":true,"git_sha":"57cf7ac","spec_file":"","spec_hash":"","pipeline":{"status":"escalation","duration_ms":339,"exit_code":2},"metrics":{"steps_total":8,"steps_passed":2,"steps_failed":1,"steps_skipped":5,"ac_total":0,"ac_covered":0,"ac_uncovered":0,"drift_count":0,"loop_escalated":false},"gates":[{"gate":"ac-coverage","status":"skip","spec_file":"","language":"node","metrics":{"ac_total":0,"ac_covered":0,"ac_uncovered":0,"coverage_percent":0},"findings":[]}],"loop_state":{"schema_version":"lattice.loop-state.v1","kind":"loop-state","run_id":"ym3yjhtiz43uqjvplx4py6gqaj","created_at":"2027-01-02T19:35:50.589008482Z","status":"escalation","next_action":"escalate","failed_step":"ask","failed_exit_code":2,"failure_summary":"ask asks for a person","spec_file":""}}');
INSERT INTO runs VALUES('h63v2f5a45wiuw3uprkhesdrql',5000000001,2,0,17,'342a76a7b5a2f6a1863b5cd84e6bbd1667aabd09','main','','judged',1798918552194862,'{"schema_version":"lattice.eval-run.v1","run_id":"h63v2f5a45wiuw3uprkhesdrql","started_at":"2027-01-02T19:35:51.777882093Z","ended_at":"2027-01-02T19:35:52.173254281Z","project":"sample","language":"node","agent":"author","kernel_version":"devel","base_ref":"main","base_sha":"57b8b213c9325a8fdb35c9763f9ea892020deefa","merge_base_sha":"57b8b213c9325a8fdb35c9763f9ea892020deefa","head_sha":"342a76a7b5a2f6a1863b5cd84e6bbd1667aabd09","uncommitted":false,"sandboxed":true,"settings":{"per_gate_checks":false,"self_approval":false},"specs":[],"steps":[{"name":"manifest","status":"pass","command":"","exit_code":0,"duration_ms":0,"summary":"","note":"rules from the base branch","checked":true},{"name":"setup","status":"skip","command":"","exit_code":0,"duration_ms":0,"summary":"","note":"nothing to fetch","checked":false},{"name":"spec-lint","status":"skip","command":"lattice/kernel/delivery/gates/spec-lint.sh","exit_code":0,"duration_ms":0,"summary":"","note":"the change has no spec","checked":false},{"name":"unit-test","status":"fail","command":"test ! -e broken","exit_code":1,"duration_ms":10,"summary":"","note":"exited with 1","checked":true},{"name":"ask","status":"skip","command":"if [ -e question ]; then cat question; exit 2; fi","exit_code":0,"duration_ms":0,"summary":"","note":"not run because unit-test failed","checked":false,"unchecked":"not run because unit-test failed"},{"name":"ac-coverage","status":"skip","command":"","exit_code":0,"duration_ms":0,"summary":"","note":"this change has no spec, so no criteria were judged","checked":false},{"name":"proof","status":"skip","command":"","exit_code":0,"duration_ms":0,"summary":"","note":"not built yet","checked":false,"unchecked":"not built yet"},{"name":"integrity","status":"skip","command":"","exit_code":0,"duration_ms":0,"summary":"","note":"not built yet","checked":false,"unchecked":"not built yet"}],"criteria":[],"findings":[{"id":"command-failed-e68e2177","step":"unit-test","rule":"command-failed","severity":"fail","file":"","line":0,"message":"unit-test exited with 1","expected":"test ! -e broken exits with 0","seen":"","next":"Run the command, and fix what it reports.","digest":"8579b738d37cca8025c0dc8506eb4554b38b231205d09faa9bbca7bcd4a01816","waivable":false}],"verdict":"fail","headline":"unit-test exited with 1","partial":true,"git_sha":"342a76a","spec_file":"","spec_hash":"","pipeline":{"status":"fail","duration_ms":395,"exit_code":1},"metrics":{"steps_total":8,"steps_passed":1,"steps_failed":1,"steps_skipped":6,"ac_total":0,"ac_covered":0,"ac_uncovered":0,"drift_count":0,"loop_escalated":false},"gates":[{"gate":"ac-coverage","status":"skip","spec_file":"","language":"node","metrics":{"ac_total":0,"ac_covered":0,"ac_uncovered":0,"coverage_percent":0},"findings":[]}],"loop_state":{"schema_version":"lattice.loop-state.v1","kind":"loop-state","run_id":"h63v2f5a45wiuw3uprkhesdrql","created_at":"2027-01-02T19:35:52.173254281Z","status":"fail","next_action":"retry","failed_step":"unit-test","failed_exit_code":1,"failure_summary":"unit-test exited with 1","spec_file":""}}');
INSERT INTO runs VALUES('6lxtqg4lzlempflzk72myou4ci',5000000001,3,0,32,'b186caa908410b06ab1a17675cd7f301229ed257','main','','running',NULL,'null');
INSERT INTO runs VALUES('foz5jt5apo5xfvi6msanmgssbd',5000000001,4,0,38,'fe5dc4b4547ffa3be3c87dc6a3176e72bb1884c7','main','','queued',NULL,'null');
CREATE TABLE approvals (
    repository BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    digest     TEXT NOT NULL,
    approver   TEXT NOT NULL,
    waiver     BOOLEAN NOT NULL,
    reason     TEXT NOT NULL,
    given_at   BIGINT NOT NULL,
    PRIMARY KEY (repository, number, digest, approver, waiver)
);
INSERT INTO approvals VALUES(5000000001,1,'3051c01de54de0d1da32e1ee4e2880391f7270b3a96ddb2422b0a3b7fea6fdfa','maintainer',0,'',1798918551200867);
CREATE TABLE checks (
    repository  BIGINT NOT NULL,
    head_sha    TEXT NOT NULL,
    name        TEXT NOT NULL,
    number      BIGINT NOT NULL,
    external_id TEXT NOT NULL,
    github_id   BIGINT NOT NULL,
    status      TEXT NOT NULL,
    annotations BIGINT NOT NULL,
    content     TEXT NOT NULL,
    unsure      BOOLEAN NOT NULL,
    PRIMARY KEY (repository, head_sha, name)
);
INSERT INTO checks VALUES(5000000001,'57cf7aca35298c13079d63e526fda7ff5b4276c7','Lattice',1,'6esdiaivud5jonnwipkzdjbpas',5000000023,'completed',0,'1020d6aaa2d8b94cad02909e4694368ff8b2946178a6aa958470eebfb79ae759',0);
INSERT INTO checks VALUES(5000000001,'342a76a7b5a2f6a1863b5cd84e6bbd1667aabd09','Lattice',2,'pfmu5ksfssdkhswlky5au2pkja',5000000042,'completed',0,'1cec58d541258983c2551a08e8c729d1dd1da008792a7da70b4f0fd2a8e55146',0);
INSERT INTO checks VALUES(5000000001,'b186caa908410b06ab1a17675cd7f301229ed257','Lattice',3,'kg3ppetpk5yu5pcn6gevucizvi',0,'',0,'',1);
INSERT INTO checks VALUES(5000000001,'fe5dc4b4547ffa3be3c87dc6a3176e72bb1884c7','Lattice',4,'ulbngzzgdik574o5p5w6be6jj4',0,'',0,'',1);
CREATE TABLE river_leader (
    elected_at timestamp NOT NULL,
    expires_at timestamp NOT NULL,
    leader_id text NOT NULL,
    name text PRIMARY KEY NOT NULL DEFAULT 'default' CHECK (name = 'default'),
    CONSTRAINT name_length CHECK (length(name) > 0 AND length(name) < 128),
    CONSTRAINT leader_id_length CHECK (length(leader_id) > 0 AND length(leader_id) < 128)
);
INSERT INTO river_leader VALUES('2027-01-02 19:35:49.877','2027-01-02 19:36:04.877','host_2027_01_02T19_35_49_874811','default');
CREATE TABLE river_migration (
    line text NOT NULL,
    version integer NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT line_length CHECK (length(line) > 0 AND length(line) < 128),
    CONSTRAINT version_gte_1 CHECK (version >= 1),
    PRIMARY KEY (line, version)
);
INSERT INTO river_migration VALUES('main',1,'2027-01-02 19:35:49');
INSERT INTO river_migration VALUES('main',2,'2027-01-02 19:35:49');
INSERT INTO river_migration VALUES('main',3,'2027-01-02 19:35:49');
INSERT INTO river_migration VALUES('main',4,'2027-01-02 19:35:49');
INSERT INTO river_migration VALUES('main',5,'2027-01-02 19:35:49');
INSERT INTO river_migration VALUES('main',6,'2027-01-02 19:35:49');
INSERT INTO river_migration VALUES('main',7,'2027-01-02 19:35:49');
INSERT INTO river_migration VALUES('main',8,'2027-01-02 19:35:49');
CREATE TABLE river_notification (
    id integer PRIMARY KEY AUTOINCREMENT,
    created_at timestamp NOT NULL DEFAULT (datetime('now', 'subsec')),
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (length(topic) > 0 AND length(topic) < 128)
);
INSERT INTO river_notification VALUES(1,'2027-01-02 19:35:49.903','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(2,'2027-01-02 19:35:49.923','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(3,'2027-01-02 19:35:49.930','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(4,'2027-01-02 19:35:49.963','{"queue": "judge"}','river_insert');
INSERT INTO river_notification VALUES(5,'2027-01-02 19:35:49.964','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(6,'2027-01-02 19:35:49.998','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(7,'2027-01-02 19:35:50.595','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(8,'2027-01-02 19:35:50.599','{"queue": "warm"}','river_insert');
INSERT INTO river_notification VALUES(9,'2027-01-02 19:35:51.201','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(10,'2027-01-02 19:35:51.272','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(11,'2027-01-02 19:35:51.272','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(12,'2027-01-02 19:35:51.455','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(13,'2027-01-02 19:35:51.478','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(14,'2027-01-02 19:35:51.521','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(15,'2027-01-02 19:35:51.526','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(16,'2027-01-02 19:35:51.537','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(17,'2027-01-02 19:35:51.596','{"queue": "judge"}','river_insert');
INSERT INTO river_notification VALUES(18,'2027-01-02 19:35:51.596','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(19,'2027-01-02 19:35:51.609','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(20,'2027-01-02 19:35:52.176','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(21,'2027-01-02 19:35:52.234','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(22,'2027-01-02 19:35:52.248','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(23,'2027-01-02 19:35:52.457','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(24,'2027-01-02 19:35:52.531','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(25,'2027-01-02 19:35:52.943','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(26,'2027-01-02 19:35:52.982','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(27,'2027-01-02 19:35:53.200','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(28,'2027-01-02 19:35:53.259','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(29,'2027-01-02 19:35:53.273','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(30,'2027-01-02 19:35:53.321','{"queue": "judge"}','river_insert');
INSERT INTO river_notification VALUES(31,'2027-01-02 19:35:53.321','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(32,'2027-01-02 19:35:53.354','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(33,'2027-01-02 19:35:53.743','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(34,'2027-01-02 19:35:53.773','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(35,'2027-01-02 19:35:53.779','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(36,'2027-01-02 19:35:53.836','{"queue": "judge"}','river_insert');
INSERT INTO river_notification VALUES(37,'2027-01-02 19:35:53.837','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(38,'2027-01-02 19:35:53.858','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(39,'2027-01-02 19:35:53.901','{"queue": "default"}','river_insert');
INSERT INTO river_notification VALUES(40,'2027-01-02 19:35:53.911','{"queue": "default"}','river_insert');
CREATE TABLE river_queue (
    name text PRIMARY KEY NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    paused_at timestamp,
    updated_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO river_queue VALUES('judge','2027-01-02 19:35:49.843',jsonb('{}'),NULL,'2027-01-02 19:35:49.894');
INSERT INTO river_queue VALUES('default','2027-01-02 19:35:49.847',jsonb('{}'),NULL,'2027-01-02 19:35:49.875');
INSERT INTO river_queue VALUES('warm','2027-01-02 19:35:49.848',jsonb('{}'),NULL,'2027-01-02 19:35:49.887');
CREATE TABLE river_job (
    id integer PRIMARY KEY AUTOINCREMENT,
    args blob NOT NULL DEFAULT (jsonb('{}')),
    attempt integer NOT NULL DEFAULT 0,
    attempted_at timestamp,
    attempted_by blob, -- json
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    errors blob, -- json
    finalized_at timestamp,
    kind text NOT NULL,
    max_attempts integer NOT NULL DEFAULT 25,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    priority integer NOT NULL DEFAULT 1,
    queue text NOT NULL DEFAULT 'default',
    state text NOT NULL DEFAULT 'available',
    scheduled_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    tags blob NOT NULL DEFAULT (jsonb('[]')),
    unique_key blob,
    unique_states integer,
    CONSTRAINT finalized_or_finalized_at_null CHECK (
        (finalized_at IS NULL AND state NOT IN ('cancelled', 'completed', 'discarded')) OR
        (finalized_at IS NOT NULL AND state IN ('cancelled', 'completed', 'discarded'))
    ),
    CONSTRAINT priority_in_range CHECK (priority >= 1 AND priority <= 4),
    CONSTRAINT queue_length CHECK (length(queue) > 0 AND length(queue) < 128),
    CONSTRAINT kind_length CHECK (length(kind) > 0 AND length(kind) < 128),
    CONSTRAINT state_valid CHECK (state IN ('available', 'cancelled', 'completed', 'discarded', 'pending', 'retryable', 'running', 'scheduled'))
);
INSERT INTO river_job VALUES(1,jsonb('{"delivery":"f240f2ca-90cf-441c-ae97-f803cc9f68a8","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"push":{"branch":"change-1","default":false,"before":"","after":"57b8b213c9325a8fdb35c9763f9ea892020deefa"}}'),1,'2027-01-02 19:35:49.939',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:49.903',NULL,'2027-01-02 19:35:49.942','event',1000,jsonb('{"river:unique_nonce":"d166705086909e3c"}'),1,'default','completed','2027-01-02 19:35:49.903',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(2,jsonb('{"delivery":"2f680cbf-3de5-4254-bd2c-b47e7da41c1f","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"push":{"branch":"change-1","default":false,"before":"57b8b213c9325a8fdb35c9763f9ea892020deefa","after":"57cf7aca35298c13079d63e526fda7ff5b4276c7"}}'),1,'2027-01-02 19:35:49.939',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:49.923',NULL,'2027-01-02 19:35:49.942','event',1000,jsonb('{"river:unique_nonce":"453f7352d4120860"}'),1,'default','completed','2027-01-02 19:35:49.923',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(3,jsonb('{"delivery":"67d69609-bc6a-483f-b30f-7bd0b4db7ced","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"pull":{"number":1}}'),1,'2027-01-02 19:35:49.939',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:49.929',NULL,'2027-01-02 19:35:49.968','event',1000,jsonb('{"river:unique_nonce":"416e636b4103696a"}'),1,'default','completed','2027-01-02 19:35:49.929',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(4,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":1,"run":"ym3yjhtiz43uqjvplx4py6gqaj"}'),1,'2027-01-02 19:35:49.991',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:49.963',NULL,'2027-01-02 19:35:50.610','judge',1000,jsonb('{"river:unique_nonce":"2e3d217a122fc8ae"}'),1,'judge','completed','2027-01-02 19:35:49.963',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(5,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":1,"head":"57cf7aca35298c13079d63e526fda7ff5b4276c7"}'),1,'2027-01-02 19:35:49.993',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:49.963',NULL,'2027-01-02 19:35:50.019','publish',1000,jsonb('{"river:unique_nonce":"a34e715e8ca0708a"}'),1,'default','completed','2027-01-02 19:35:49.963',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(6,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":1,"head":"57cf7aca35298c13079d63e526fda7ff5b4276c7"}'),1,'2027-01-02 19:35:50.043',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:49.998',NULL,'2027-01-02 19:35:50.046','publish',1000,jsonb('{"river:unique_nonce":"f743f40638050995"}'),1,'default','completed','2027-01-02 19:35:49.998',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(7,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":1,"head":"57cf7aca35298c13079d63e526fda7ff5b4276c7"}'),1,'2027-01-02 19:35:50.611',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:50.594',NULL,'2027-01-02 19:35:50.659','publish',1000,jsonb('{"river:unique_nonce":"8866600ab7bbb27f"}'),1,'default','completed','2027-01-02 19:35:50.594',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(8,jsonb('{"repository":5000000001}'),1,'2027-01-02 19:35:50.619',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:50.598',NULL,'2027-01-02 19:35:51.112','warm',8,jsonb('{"river:unique_nonce":"b26637bafd9ca612"}'),1,'warm','completed','2027-01-02 19:35:50.598',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(9,jsonb('{"delivery":"00780212-e517-4f13-8011-935204c6f76f","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"request":{"source":"comment","commands":[{"verb":"approve"}],"sender":"maintainer","bot":false,"at":"2027-01-02T19:35:51.200867243Z","number":1,"comment":5000000018}}'),1,'2027-01-02 19:35:51.234',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.201',NULL,'2027-01-02 19:35:51.274','event',1000,jsonb('{"river:unique_nonce":"314e5ed0a3cdcdc6"}'),1,'default','completed','2027-01-02 19:35:51.201',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(10,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":1,"head":"57cf7aca35298c13079d63e526fda7ff5b4276c7"}'),1,'2027-01-02 19:35:51.287',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.270',NULL,'2027-01-02 19:35:51.310','publish',1000,jsonb('{"river:unique_nonce":"717457bcd49f3b49"}'),1,'default','completed','2027-01-02 19:35:51.270',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(11,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":1,"key":"dswsyi4ehi5dmxknkubg2evjri","text":"","comment":5000000018,"reaction":"+1"}'),1,'2027-01-02 19:35:51.287',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.272',NULL,'2027-01-02 19:35:51.294','reply',1000,jsonb('{"river:unique_nonce":"5495ab47d996fbf9"}'),1,'default','completed','2027-01-02 19:35:51.272',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(12,jsonb('{"delivery":"65f878e6-5006-4cf8-8f74-afb6d9bb5b9c","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"pull":{"number":1}}'),1,'2027-01-02 19:35:51.500',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.455',NULL,'2027-01-02 19:35:51.525','event',1000,jsonb('{"river:unique_nonce":"fc4a83d35d6ded6a"}'),1,'default','completed','2027-01-02 19:35:51.455',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(13,jsonb('{"delivery":"1c51010c-af5b-4f48-8027-1c6e86178806","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"push":{"branch":"change-2","default":false,"before":"","after":"57b8b213c9325a8fdb35c9763f9ea892020deefa"}}'),1,'2027-01-02 19:35:51.500',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.471',NULL,'2027-01-02 19:35:51.506','event',1000,jsonb('{"river:unique_nonce":"9e7306765f6db9f8"}'),1,'default','completed','2027-01-02 19:35:51.471',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(14,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":1,"head":"57cf7aca35298c13079d63e526fda7ff5b4276c7"}'),1,'2027-01-02 19:35:51.555',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.521',NULL,'2027-01-02 19:35:51.559','publish',1000,jsonb('{"river:unique_nonce":"511bda1ac75f7669"}'),1,'default','completed','2027-01-02 19:35:51.521',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(15,jsonb('{"delivery":"293dca9a-52be-4716-b089-6dd19064e9cc","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"push":{"branch":"change-2","default":false,"before":"57b8b213c9325a8fdb35c9763f9ea892020deefa","after":"342a76a7b5a2f6a1863b5cd84e6bbd1667aabd09"}}'),1,'2027-01-02 19:35:51.555',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.525',NULL,'2027-01-02 19:35:51.559','event',1000,jsonb('{"river:unique_nonce":"bd8d58bf80da9438"}'),1,'default','completed','2027-01-02 19:35:51.525',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(16,jsonb('{"delivery":"dd86cdcb-bdb1-4dbd-8e6f-a6c4fa461502","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"pull":{"number":2}}'),1,'2027-01-02 19:35:51.555',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.537',NULL,'2027-01-02 19:35:51.600','event',1000,jsonb('{"river:unique_nonce":"7d2a87ed025079fd"}'),1,'default','completed','2027-01-02 19:35:51.537',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(17,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":2,"run":"h63v2f5a45wiuw3uprkhesdrql"}'),1,'2027-01-02 19:35:51.600',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.596',NULL,'2027-01-02 19:35:52.177','judge',1000,jsonb('{"river:unique_nonce":"a26051a97743a86d"}'),1,'judge','completed','2027-01-02 19:35:51.596',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(18,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":2,"head":"342a76a7b5a2f6a1863b5cd84e6bbd1667aabd09"}'),1,'2027-01-02 19:35:51.623',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.596',NULL,'2027-01-02 19:35:51.647','publish',1000,jsonb('{"river:unique_nonce":"9d201cbf6d8ffbc0"}'),1,'default','completed','2027-01-02 19:35:51.596',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(19,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":2,"head":"342a76a7b5a2f6a1863b5cd84e6bbd1667aabd09"}'),1,'2027-01-02 19:35:51.623',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:51.609',NULL,'2027-01-02 19:35:51.647','publish',1000,jsonb('{"river:unique_nonce":"3281f0a4b50a4d3b"}'),1,'default','completed','2027-01-02 19:35:51.609',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(20,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":2,"head":"342a76a7b5a2f6a1863b5cd84e6bbd1667aabd09"}'),1,'2027-01-02 19:35:52.191',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:52.175',NULL,'2027-01-02 19:35:52.214','publish',1000,jsonb('{"river:unique_nonce":"5d42b1c79e658c5d"}'),1,'default','completed','2027-01-02 19:35:52.175',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(21,jsonb('{}'),1,'2027-01-02 19:35:52.241',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:52.234',NULL,'2027-01-02 19:35:52.250','sweep',1000,jsonb('{"periodic":true,"river:unique_nonce":"19adea5f4bec7ef6"}'),1,'default','completed','2027-01-02 19:35:52.233',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(22,jsonb('{"repository":5000000001}'),1,'2027-01-02 19:35:52.293',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:52.248',NULL,'2027-01-02 19:35:52.302','catch_up',5,jsonb('{"river:unique_nonce":"cc0b0b94eac36755"}'),2,'default','completed','2027-01-02 19:35:52.248',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(23,jsonb('{"delivery":"7a3fdf5d-b0f1-4f43-8fd7-474c1fd425a5","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"request":{"source":"comment","commands":[{"verb":"escalate","reason":"stuck"}],"sender":"author","bot":false,"at":"2027-01-02T19:35:52.454300278Z","number":2,"comment":5000000038}}'),1,'2027-01-02 19:35:52.497',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:52.456',NULL,'2027-01-02 19:35:52.543','event',1000,jsonb('{"river:unique_nonce":"db3b40bbf4025619"}'),1,'default','completed','2027-01-02 19:35:52.456',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(24,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":2,"head":"342a76a7b5a2f6a1863b5cd84e6bbd1667aabd09"}'),1,'2027-01-02 19:35:52.550',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:52.531',NULL,'2027-01-02 19:35:52.597','publish',1000,jsonb('{"river:unique_nonce":"3a856f6b8fe1062e"}'),1,'default','completed','2027-01-02 19:35:52.531',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(25,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":2}'),1,'2027-01-02 19:35:52.550',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:52.532',NULL,'2027-01-02 19:35:52.731','escalation',1000,jsonb('{"river:unique_nonce":"600500fecb798a97"}'),1,'default','completed','2027-01-02 19:35:52.532',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(26,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":2,"key":"lvatry74nzen73yjmttswjwarg","text":"","comment":5000000038,"reaction":"+1"}'),1,'2027-01-02 19:35:52.550',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:52.532',NULL,'2027-01-02 19:35:52.556','reply',1000,jsonb('{"river:unique_nonce":"5e52169524e35c76"}'),1,'default','completed','2027-01-02 19:35:52.532',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(27,jsonb('{"delivery":"19dbe131-9ddc-40f7-91a1-eae439b71441","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"pull":{"number":2}}'),1,'2027-01-02 19:35:52.971',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:52.943',NULL,'2027-01-02 19:35:52.989','event',1000,jsonb('{"river:unique_nonce":"150fc2cdf2b67533"}'),1,'default','completed','2027-01-02 19:35:52.943',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(28,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":2,"head":"342a76a7b5a2f6a1863b5cd84e6bbd1667aabd09"}'),1,'2027-01-02 19:35:53.023',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:52.982',NULL,'2027-01-02 19:35:53.026','publish',1000,jsonb('{"river:unique_nonce":"a28d5acbbe13bbd5"}'),1,'default','completed','2027-01-02 19:35:52.982',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(29,jsonb('{"delivery":"86ca357a-d042-46d3-a9dd-9d0a6574895b","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"push":{"branch":"change-3","default":false,"before":"","after":"57b8b213c9325a8fdb35c9763f9ea892020deefa"}}'),1,'2027-01-02 19:35:53.245',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.200',NULL,'2027-01-02 19:35:53.253','event',1000,jsonb('{"river:unique_nonce":"73f18ff06865cdb7"}'),1,'default','completed','2027-01-02 19:35:53.200',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(30,jsonb('{"delivery":"669b86f3-a772-4a13-ad0b-01c99068baf3","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"push":{"branch":"change-3","default":false,"before":"57b8b213c9325a8fdb35c9763f9ea892020deefa","after":"b186caa908410b06ab1a17675cd7f301229ed257"}}'),1,'2027-01-02 19:35:53.282',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.259',NULL,'2027-01-02 19:35:53.292','event',1000,jsonb('{"river:unique_nonce":"fa74716970663c03"}'),1,'default','completed','2027-01-02 19:35:53.259',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(31,jsonb('{"delivery":"f8adab1c-217f-44d5-8596-f168f5aad47c","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"pull":{"number":3}}'),1,'2027-01-02 19:35:53.282',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.273',NULL,'2027-01-02 19:35:53.330','event',1000,jsonb('{"river:unique_nonce":"000ed33051f990cc"}'),1,'default','completed','2027-01-02 19:35:53.273',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(32,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":3,"run":"6lxtqg4lzlempflzk72myou4ci"}'),1,'2027-01-02 19:35:53.344',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.321',NULL,NULL,'judge',1000,jsonb('{"river:unique_nonce":"979a2e1c21d782f0"}'),1,'judge','running','2027-01-02 19:35:53.321',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(33,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":3,"head":"b186caa908410b06ab1a17675cd7f301229ed257"}'),3,'2027-01-02 19:35:53.707',jsonb('["host_2027_01_02T19_35_49_874811","host_2027_01_02T19_35_49_874811","host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.321',jsonb('[{"at":"2027-01-02T19:35:53.349542592Z","attempt":1,"error":"POST http://127.0.0.1:40975/api/v3/repos/shop/till/check-runs: 502 Bad Gateway []","trace":""},{"at":"2027-01-02T19:35:53.503886264Z","attempt":2,"error":"GET http://127.0.0.1:40975/api/v3/repos/shop/till/commits/b186caa908410b06ab1a17675cd7f301229ed257/check-runs?app_id=4242\u0026check_name=Lattice\u0026filter=all\u0026page=1\u0026per_page=100: 502 Bad Gateway []","trace":""}]'),NULL,'publish',1000,jsonb('{"river:unique_nonce":"5aca96636ea0c76c"}'),1,'default','running','2027-01-02 19:35:53.514',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(34,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":3,"head":"b186caa908410b06ab1a17675cd7f301229ed257"}'),3,'2027-01-02 19:35:53.707',jsonb('["host_2027_01_02T19_35_49_874811","host_2027_01_02T19_35_49_874811","host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.351',jsonb('[{"at":"2027-01-02T19:35:53.403120092Z","attempt":1,"error":"GET http://127.0.0.1:40975/api/v3/repos/shop/till/commits/b186caa908410b06ab1a17675cd7f301229ed257/check-runs?app_id=4242\u0026check_name=Lattice\u0026filter=all\u0026page=1\u0026per_page=100: 502 Bad Gateway []","trace":""},{"at":"2027-01-02T19:35:53.49997527Z","attempt":2,"error":"GET http://127.0.0.1:40975/api/v3/repos/shop/till/commits/b186caa908410b06ab1a17675cd7f301229ed257/check-runs?app_id=4242\u0026check_name=Lattice\u0026filter=all\u0026page=1\u0026per_page=100: 502 Bad Gateway []","trace":""}]'),NULL,'publish',1000,jsonb('{"river:unique_nonce":"d8f64069afbecd26"}'),1,'default','running','2027-01-02 19:35:53.514',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(35,jsonb('{"delivery":"f2fd840b-f590-4e62-8361-740b3d05e93b","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"push":{"branch":"change-4","default":false,"before":"","after":"57b8b213c9325a8fdb35c9763f9ea892020deefa"}}'),1,'2027-01-02 19:35:53.758',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.743',NULL,NULL,'event',1000,jsonb('{"river:unique_nonce":"69c8124fcaa78c14"}'),1,'default','running','2027-01-02 19:35:53.743',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(36,jsonb('{"delivery":"cf052ec5-fb14-44f2-b63e-2519f2d18bf2","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"push":{"branch":"change-4","default":false,"before":"57b8b213c9325a8fdb35c9763f9ea892020deefa","after":"fe5dc4b4547ffa3be3c87dc6a3176e72bb1884c7"}}'),1,'2027-01-02 19:35:53.809',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.772',NULL,NULL,'event',1000,jsonb('{"river:unique_nonce":"172902f5e0c2bb11"}'),1,'default','running','2027-01-02 19:35:53.772',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(37,jsonb('{"delivery":"4bd62a85-a935-42d4-af5b-f2b897cedcf7","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"pull":{"number":4}}'),1,'2027-01-02 19:35:53.809',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.779',NULL,NULL,'event',1000,jsonb('{"river:unique_nonce":"52c0e242d49342eb"}'),1,'default','running','2027-01-02 19:35:53.779',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(38,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":4,"run":"foz5jt5apo5xfvi6msanmgssbd"}'),0,NULL,NULL,'2027-01-02 19:35:53.836',NULL,NULL,'judge',1000,jsonb('{"river:unique_nonce":"413dae64a9716122"}'),1,'judge','available','2027-01-02 19:35:53.836',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(39,jsonb('{"repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"number":4,"head":"fe5dc4b4547ffa3be3c87dc6a3176e72bb1884c7"}'),1,'2027-01-02 19:35:53.863',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.837',NULL,NULL,'publish',1000,jsonb('{"river:unique_nonce":"df6e108320825063"}'),1,'default','running','2027-01-02 19:35:53.837',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(40,jsonb('{"delivery":"f4d890b0-d353-4c2f-8344-fd633d121fa1","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"push":{"branch":"change-5","default":false,"before":"","after":"57b8b213c9325a8fdb35c9763f9ea892020deefa"}}'),1,'2027-01-02 19:35:53.863',jsonb('["host_2027_01_02T19_35_49_874811"]'),'2027-01-02 19:35:53.857',NULL,NULL,'event',1000,jsonb('{"river:unique_nonce":"658920f836e753d7"}'),1,'default','running','2027-01-02 19:35:53.857',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(41,jsonb('{"delivery":"bb6ba69c-861e-4d86-9472-48befcf4f724","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"push":{"branch":"change-5","default":false,"before":"57b8b213c9325a8fdb35c9763f9ea892020deefa","after":"f1dc2b1ffdd87a296a46322f7518bd66c60aa7f8"}}'),0,NULL,NULL,'2027-01-02 19:35:53.900',NULL,NULL,'event',1000,jsonb('{"river:unique_nonce":"6e79dc3b4ae14540"}'),1,'default','available','2027-01-02 19:35:53.900',jsonb('[]'),NULL,NULL);
INSERT INTO river_job VALUES(42,jsonb('{"delivery":"41dae5b3-28e0-491d-9e7d-d6a90bc625e7","repository":{"id":5000000001,"installation":5000000002,"owner":"shop","name":"till"},"pull":{"number":5}}'),0,NULL,NULL,'2027-01-02 19:35:53.911',NULL,NULL,'event',1000,jsonb('{"river:unique_nonce":"7a818677093d1630"}'),1,'default','available','2027-01-02 19:35:53.911',jsonb('[]'),NULL,NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',2);
INSERT INTO sqlite_sequence VALUES('river_job',42);
INSERT INTO sqlite_sequence VALUES('river_notification',40);
CREATE INDEX deliveries_by_age ON deliveries (received_at);
CREATE INDEX pulls_by_head ON pulls (repository, head_sha);
CREATE INDEX pulls_by_base ON pulls (repository, open, base_ref);
CREATE INDEX river_notification_created_at_idx ON river_notification (created_at);
CREATE INDEX river_notification_topic_id_idx ON river_notification (topic, id);
CREATE INDEX river_job_kind ON river_job (kind);
CREATE INDEX river_job_state_and_finalized_at_index ON river_job (state, finalized_at) WHERE finalized_at IS NOT NULL;
CREATE INDEX river_job_prioritized_fetching_index ON river_job (state, queue, priority, scheduled_at, id);
CREATE UNIQUE INDEX river_job_unique_idx ON river_job (unique_key)
    WHERE unique_key IS NOT NULL
        AND unique_states IS NOT NULL
        AND CASE state
            WHEN 'available' THEN unique_states & (1 << 0)
            WHEN 'cancelled' THEN unique_states & (1 << 1)
            WHEN 'completed' THEN unique_states & (1 << 2)
            WHEN 'discarded' THEN unique_states & (1 << 3)
            WHEN 'pending'   THEN unique_states & (1 << 4)
            WHEN 'retryable' THEN unique_states & (1 << 5)
            WHEN 'running'   THEN unique_states & (1 << 6)
            WHEN 'scheduled' THEN unique_states & (1 << 7)
            ELSE 0
        END >= 1;
COMMIT;
