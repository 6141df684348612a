BEGIN TRANSACTION;
CREATE TABLE mail_attempts (
	id INTEGER NOT NULL, 
	message INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	at BIGINT NOT NULL, 
	outcome TEXT NOT NULL, 
	reply TEXT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (message, number), 
	FOREIGN KEY(message) REFERENCES mail_messages (id)
);
INSERT INTO "mail_attempts" VALUES(1,20,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(2,2,1,1767571200000000,'captured','250 OK');
INSERT INTO "mail_attempts" VALUES(3,3,1,1767571200000000,'unconfirmed','250 OK');
INSERT INTO "mail_attempts" VALUES(4,4,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(5,5,1,1767571200000000,'failed','No');
INSERT INTO "mail_attempts" VALUES(6,6,1,1767571200000000,'deferred','No');
INSERT INTO "mail_attempts" VALUES(7,7,1,1767571200000000,'bounced','No');
INSERT INTO "mail_attempts" VALUES(8,8,1,1767571200000000,'bounced','No');
INSERT INTO "mail_attempts" VALUES(9,9,1,1767571200000000,'bounced','No');
INSERT INTO "mail_attempts" VALUES(10,11,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(11,12,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(12,13,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(13,14,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(14,15,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(15,16,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(16,17,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(17,18,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(18,19,1,1767571200000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(19,6,2,1767571260000000,'deferred','No');
INSERT INTO "mail_attempts" VALUES(20,6,3,1767571380000000,'deferred','No');
INSERT INTO "mail_attempts" VALUES(21,6,4,1767574350000000,'deferred','No');
INSERT INTO "mail_attempts" VALUES(22,21,1,1767574350000000,'sent','250 OK');
INSERT INTO "mail_attempts" VALUES(23,6,5,1767574830000000,'deferred','No');
CREATE TABLE mail_flags (
	address TEXT NOT NULL, 
	reason TEXT, 
	since BIGINT NOT NULL, 
	PRIMARY KEY (address)
);
INSERT INTO "mail_flags" VALUES('bounced@example.com','three bounces in a row',1767571200000000);
CREATE TABLE mail_messages (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	recipient TEXT NOT NULL, 
	template TEXT NOT NULL, 
	message_id TEXT NOT NULL, 
	topic TEXT, 
	priority INTEGER NOT NULL, 
	critical BOOLEAN NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT, 
	dismissed BOOLEAN NOT NULL, 
	attempts INTEGER NOT NULL, 
	queued_at BIGINT NOT NULL, 
	retry_at BIGINT, 
	expires_at BIGINT, 
	sent_at BIGINT, 
	has_secrets BOOLEAN NOT NULL, 
	secrets JSON, 
	body TEXT, 
	PRIMARY KEY (id), 
	UNIQUE ("key")
);
INSERT INTO "mail_messages" VALUES(1,'held-0','held@example.com','test','<a753a31a8a2c47c98d69b45a8b313350@localhost>',NULL,1,0,'held','It may have been sent between the backup and its restore.',0,0,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(2,'captured-0','captured@example.com','test','<e3fce417288e42a49deee7cdc633eae6@localhost>',NULL,1,0,'captured','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(3,'unconfirmed-1','unconfirmed@example.com','test','<a145b88650384c409dffa0255062eaac@localhost>',NULL,1,0,'unconfirmed','250 OK',0,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(4,'sent-2','sent@example.com','test','<079c3706871743b0bb645893b104159a@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(5,'failed-3','failed@example.com','test','<c495a72453e742469d61fe233205b35c@localhost>',NULL,1,0,'failed','No',1,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(6,'deferred-4','deferred@example.com','test','<d5889a3403634f21b3ac107dd6637316@localhost>',NULL,1,0,'queued','No',0,5,1767571200000000,1767575730000000,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(7,'bounced-5','bounced@example.com','test','<6f7d1a8c80ee48419b9809f237be6540@localhost>',NULL,1,0,'bounced','No',0,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(8,'bounced-6','bounced@example.com','test','<f113ce4116d14c8c8d58833a5b31d934@localhost>',NULL,1,0,'bounced','No',0,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(9,'bounced-7','bounced@example.com','test','<990e5175abbb4df4b0941951e4a67427@localhost>',NULL,1,0,'bounced','No',0,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(10,'dropped-0','dropped@example.com','test','<9e10432b3d7a4a8b8816266d48a6d481@localhost>',NULL,1,0,'dropped','It expired before it could be sent.',0,0,1767571200000000,NULL,1767571200000000,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(11,'session_cancelled:7:1:1','ada@example.com','session_cancelled','<882d1c69b3f64737ba2d5830ca671e2d@localhost>','session-7',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 7, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "cancelled", "hourly_rate": 9000, "currency": "EUR", "revision": 1, "moved_at": null, "reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/7", "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-07T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 1, "cancelled": true}}');
INSERT INTO "mail_messages" VALUES(12,'session_cancelled:7:1:2','ben@example.com','session_cancelled','<d5fab47cd6ce44cf9c4cbd9375dfe3eb@localhost>','session-7',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 7, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "cancelled", "hourly_rate": 9000, "currency": "EUR", "revision": 1, "moved_at": null, "reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/7", "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-07T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 1, "cancelled": true}}');
INSERT INTO "mail_messages" VALUES(13,'request_received:1:1','ada@example.com','request_received','<d275842a09b74db7a3052386ef121163@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 1, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-05T00:05:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(14,'request_received:2:1','ada@example.com','request_received','<8747ae0e503749cba8e49fc316efdd14@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 2, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-09T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(15,'request_received:3:1','ada@example.com','request_received','<b17b6a8af4ca4fffa3c73a08c8e1193e@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 3, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(16,'session_confirmed:9:0:1','ada@example.com','session_confirmed','<0cceaa9b66ea4f40b61fdfa9d7c18e4c@localhost>','session-9',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 9, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/9", "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-10T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 0, "cancelled": false}}');
INSERT INTO "mail_messages" VALUES(17,'session_confirmed:9:0:2','ben@example.com','session_confirmed','<363a8b1a69124212a6e0850eb947dbea@localhost>','session-9',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 9, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/9", "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-10T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 0, "cancelled": false}}');
INSERT INTO "mail_messages" VALUES(18,'request_received:4:1','ada@example.com','request_received','<6a4f420788ff4ddbbf202b4b41882775@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-11T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(19,'request_declined:4:2','ben@example.com','request_declined','<a9100b94572440a6b303d8fa7acae5b3@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-11T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(20,'magic_link:71e1a2c18dde4d3b9d207f74631f0514','ada@example.com','magic_link','<88c755da1a714c2a8f50b06676d0d473@localhost>',NULL,0,0,'sent','250 OK',0,1,1767571200000000,NULL,1767572100000000,1767571200000000,1,NULL,'{"data": {"minutes": 15, "new": false, "link": "[hidden]"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(21,'request_expired:1:2','ben@example.com','request_expired','<8afe8f5d9a494b54a7332781d77c8b02@localhost>',NULL,1,0,'sent','250 OK',0,1,1767574290000000,NULL,NULL,1767574350000000,0,NULL,'{"data": {"id": 1, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-05T00:05:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(22,'session_unattended:5:1','ada@example.com','session_unattended','<b7ff6619a4b14c48832cf56d84859f3d@localhost>',NULL,1,0,'held','It may have been sent between the backup and its restore.',0,0,1767574290000000,NULL,NULL,NULL,0,NULL,'{"data": {"id": 5, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-04T19:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(23,'weekly-1:2026-01-02T06:01:00+00:00:1','ada@example.com','weekly_report','<f11e775dcbc34c41ab5ac8a66b7d6f30@localhost>','weekly-1',2,0,'held','It may have been sent between the backup and its restore.',0,0,1767575010000000,NULL,NULL,NULL,0,NULL,'{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": [{"starts_at": {"$instant": "2026-01-05T03:00:00+00:00"}, "minutes": 60, "topic": "Careers", "other": "B\u00e9n"}]}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzEsbnVsbF0.Wklth21zVIvYUeWGDKA0nn1SguQ", "calendar": null}');
INSERT INTO "mail_messages" VALUES(24,'weekly-4:2026-01-02T06:01:00+00:00:4','mentor4@example.com','weekly_report','<d4c711d8379b4ebfb506b0a16b9a27e4@localhost>','weekly-4',2,0,'held','It may have been sent between the backup and its restore.',0,0,1767575010000000,NULL,NULL,NULL,0,NULL,'{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": []}, "name": "Mentor 4", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzQsbnVsbF0.CALpvCoORZYLnfHCriK0MmMlwh4", "calendar": null}');
INSERT INTO "mail_messages" VALUES(25,'weekly-5:2026-01-02T06:01:00+00:00:5','mentor6@example.com','weekly_report','<846e4369d3b54fc8816c44bd4382457a@localhost>','weekly-5',2,0,'held','It may have been sent between the backup and its restore.',0,0,1767575010000000,NULL,NULL,NULL,0,NULL,'{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": []}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzUsbnVsbF0.uQnwsgYml8wWNdh4hHDtVLHJKoI", "calendar": null}');
INSERT INTO "mail_messages" VALUES(26,'weekly-6:2026-01-02T06:01:00+00:00:6','mentor8@example.com','weekly_report','<adfa967fc3dc4579b40ce356fcda1716@localhost>','weekly-6',2,0,'held','It may have been sent between the backup and its restore.',0,0,1767575010000000,NULL,NULL,NULL,0,NULL,'{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": []}, "name": "Mentor 8", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzYsbnVsbF0.r40m2rvSFmASsUXQ_hBniKYo530", "calendar": null}');
INSERT INTO "mail_messages" VALUES(27,'sending-0','sending@example.com','test','<873294f1e8b14367a08d9d5b8a374e70@localhost>',NULL,1,0,'sending',NULL,0,1,1767575070000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO "mail_messages" VALUES(28,'queued-0','queued@example.com','test','<237702c3eb0449c1afa6dc4f22492dc4@localhost>',NULL,1,0,'queued',NULL,0,0,1767575070000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
CREATE TABLE mail_restores (
	at BIGINT NOT NULL, 
	PRIMARY KEY (at)
);
INSERT INTO "mail_restores" VALUES(1767571200000000);
CREATE TABLE mentoring_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT mentoring_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "mentoring_version" VALUES('0003');
CREATE TABLE report_schedules (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	report TEXT NOT NULL, 
	reported_until BIGINT NOT NULL, 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "report_schedules" VALUES(1,1,'summary',1767571200000000);
INSERT INTO "report_schedules" VALUES(2,1,'upcoming_sessions',1767571200000000);
CREATE TABLE requests (
	id INTEGER NOT NULL, 
	mentor_id INTEGER NOT NULL, 
	mentee_id INTEGER NOT NULL, 
	starts_at BIGINT NOT NULL, 
	minutes INTEGER NOT NULL, 
	topic TEXT NOT NULL, 
	status TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(mentor_id) REFERENCES users (id), 
	FOREIGN KEY(mentee_id) REFERENCES users (id), 
	FOREIGN KEY(session_id) REFERENCES sessions (id)
);
INSERT INTO "requests" VALUES(1,1,2,1767571500000000,60,'Careers','expired',1767571200000000,NULL);
INSERT INTO "requests" VALUES(2,1,2,1767916800000000,60,'Careers','pending',1767571200000000,NULL);
INSERT INTO "requests" VALUES(3,1,2,1768003200000000,60,'Careers','accepted',1767571200000000,9);
INSERT INTO "requests" VALUES(4,1,2,1768089600000000,60,'Careers','declined',1767571200000000,NULL);
CREATE TABLE scheduler_alerts (
	id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	advice TEXT NOT NULL, 
	critical BOOLEAN NOT NULL, 
	started_at BIGINT NOT NULL, 
	ended_at BIGINT, 
	owed JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "scheduler_alerts" VALUES('0066cac21b3a4e7e9d5bed2ec6c337c1','mail-expired','1 message expired unsent.','Open the mail log, read the reason, and resend or dismiss each.',0,1767571200000000,NULL,'{}');
INSERT INTO "scheduler_alerts" VALUES('93552af749044b58b84af3dfd93cb54e','mail-failed','1 message could not be delivered.','Open the mail log, read the reason, and resend or dismiss each.',0,1767571200000000,1767575010000000,'{}');
INSERT INTO "scheduler_alerts" VALUES('8911ca83c8e249d893a05a208952e68a','mail-restored','1 message held after a restore may have been sent already.','Compare with your provider''s log, then release or discard held mail in the mail log.',0,1767571200000000,NULL,'{}');
INSERT INTO "scheduler_alerts" VALUES('b0b8b95a2cff44499c24981b5b809558','mail-unconfirmed','1 message may or may not have arrived.','Look for each one''s Message-ID in your provider''s log, then resend or dismiss it in the mail log.',0,1767571200000000,NULL,'{}');
INSERT INTO "scheduler_alerts" VALUES('76a9ad902d45424f88407e2407e4a38c','job-paused:purge-tokens','purge-tokens has been paused since 2026-01-05 00:00 UTC.','Resume it. Its ticks are passed over until then.',0,1767575010000000,NULL,'{}');
INSERT INTO "scheduler_alerts" VALUES('7a97dc677d874790968e7821ad36a046','mail-late','1 message waited over 15 minutes to be sent.','Read the replies to queued mail in the mail log, and try the SMTP server with `mentoring check`.',0,1767575010000000,NULL,'{}');
CREATE TABLE scheduler_heartbeats (
	id INTEGER NOT NULL, 
	written_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "scheduler_heartbeats" VALUES(1,1767574290000000);
INSERT INTO "scheduler_heartbeats" VALUES(2,1767574800000000);
CREATE TABLE scheduler_identity (
	id INTEGER NOT NULL, 
	database_id TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	watchdog_seen_at BIGINT, 
	PRIMARY KEY (id)
);
INSERT INTO "scheduler_identity" VALUES(1,'1e7f8465-aa9a-435c-af74-6953bfbb3ad7',1767571200000000,NULL);
CREATE TABLE scheduler_processes (
	id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	role TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	jobs JSON NOT NULL, 
	lease FLOAT NOT NULL, 
	renewals BIGINT NOT NULL, 
	started_at BIGINT NOT NULL, 
	renewed_at BIGINT NOT NULL, 
	on_duty BOOLEAN, 
	PRIMARY KEY (id)
);
INSERT INTO "scheduler_processes" VALUES('6402e7492129','vm','server',16515,'{"auto-end-sessions": {"declared": true, "idempotent": true}, "expire-requests": {"declared": true, "idempotent": true}, "heartbeat": {"declared": true, "idempotent": true}, "prune-history": {"declared": true, "idempotent": true}, "purge-tokens": {"declared": true, "idempotent": true}, "scheduled-report": {"declared": false, "idempotent": true}, "session-reminders": {"declared": true, "idempotent": true}, "weekly-reports": {"declared": true, "idempotent": true}, "work": {"declared": false, "idempotent": true}}',60.0,19,1767574290000000,1767575130000000,1);
CREATE TABLE scheduler_runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	schedule TEXT NOT NULL, 
	job TEXT NOT NULL, 
	status TEXT NOT NULL, 
	tick BIGINT NOT NULL, 
	attempt INTEGER NOT NULL, 
	flag BOOLEAN, 
	pooled BOOLEAN NOT NULL, 
	manual BOOLEAN DEFAULT 0 NOT NULL, 
	announced BOOLEAN DEFAULT 0 NOT NULL, 
	last_tick BIGINT, 
	start_at BIGINT, 
	started_at BIGINT, 
	duration_ms BIGINT, 
	bad_rows INTEGER DEFAULT '0' NOT NULL, 
	process TEXT, 
	args TEXT, 
	metrics TEXT, 
	error TEXT, 
	stack TEXT
);
INSERT INTO "scheduler_runs" VALUES(1,'hangs','work','timed_out',1767571320000000,1,NULL,1,0,0,NULL,1767571320000000,1767571320000000,120000,0,'feef8610a8a5','{"takes": 9999}',NULL,'TimeoutError: the run took over 120 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 8, in work
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 60, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/virtual.py", line 103, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
');
INSERT INTO "scheduler_runs" VALUES(2,'fails','work','failed',1767571380000000,1,NULL,1,0,0,NULL,1767571380000000,1767571440000000,0,0,'feef8610a8a5','{"fails": true}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 10, in work
    raise ValueError("no")
ValueError: no
');
INSERT INTO "scheduler_runs" VALUES(3,'hangs','work','skipped',1767571320000000,2,NULL,1,0,0,NULL,1767572340000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,'The retry gave way to the next tick.',NULL);
INSERT INTO "scheduler_runs" VALUES(4,'hangs','work','timed_out',1767571440000000,1,NULL,1,0,0,NULL,1767571440000000,1767571440000000,120000,0,'feef8610a8a5','{"takes": 9999}',NULL,'TimeoutError: the run took over 120 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 8, in work
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 60, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/virtual.py", line 103, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
');
INSERT INTO "scheduler_runs" VALUES(5,'fails','work','failed',1767571380000000,2,NULL,1,0,0,NULL,1767572340000000,1767574290000000,0,0,'6402e7492129','{"fails": true}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 10, in work
    raise ValueError("no")
ValueError: no
');
INSERT INTO "scheduler_runs" VALUES(6,'purge-tokens','purge-tokens','paused',1767571500000000,0,NULL,0,0,0,1767571500000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(7,'hangs','work','skipped',1767571440000000,2,NULL,1,0,0,NULL,1767572460000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,'The retry gave way to the next tick.',NULL);
INSERT INTO "scheduler_runs" VALUES(8,'hangs','work','interrupted',1767571560000000,1,NULL,1,0,0,NULL,1767571560000000,1767571560000000,2790000,0,'feef8610a8a5','{"takes": 9999}',NULL,'The process died or froze before the run ended.',NULL);
INSERT INTO "scheduler_runs" VALUES(9,'heartbeat','heartbeat','missed',1767572100000000,0,NULL,0,0,0,1767573000000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(10,'session-reminders','session-reminders','missed',1767572100000000,0,NULL,0,0,0,1767573000000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(11,'auto-end-sessions','auto-end-sessions','missed',1767572400000000,0,NULL,0,0,0,1767572400000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(12,'expire-requests','expire-requests','succeeded',1767571800000000,1,NULL,0,0,0,NULL,1767571800000000,1767574290000000,0,0,'6402e7492129',NULL,'{"expired": 1}',NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(13,'heartbeat','heartbeat','succeeded',1767573900000000,1,NULL,0,0,0,NULL,1767573900000000,1767574290000000,0,0,'6402e7492129',NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(14,'session-reminders','session-reminders','succeeded',1767573900000000,1,NULL,0,0,0,NULL,1767573900000000,1767574290000000,0,0,'6402e7492129',NULL,'{"reminded": 0}',NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(15,'auto-end-sessions','auto-end-sessions','succeeded',1767574200000000,1,NULL,0,0,0,NULL,1767574200000000,1767574290000000,0,0,'6402e7492129',NULL,'{"ended": 0, "unattended": 1}',NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(16,'greets','work','missed',1767571800000000,0,NULL,1,0,0,1767573600000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(17,'rests','work','paused',1767571800000000,0,NULL,1,0,0,1767574800000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(18,'greets','work','succeeded',1767574200000000,1,NULL,1,0,0,NULL,1767574200000000,1767574290000000,0,0,'6402e7492129','{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}','{"said": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}',NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(19,'hangs','work','skipped',1767571560000000,2,NULL,1,0,0,NULL,1767574350000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,'The retry gave way to the next tick.',NULL);
INSERT INTO "scheduler_runs" VALUES(20,'hangs','work','missed',1767571680000000,0,NULL,1,0,0,1767574200000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(21,'hangs','work','timed_out',1767574320000000,1,NULL,1,0,0,NULL,1767574320000000,1767574350000000,120000,0,'6402e7492129','{"takes": 9999}',NULL,'TimeoutError: the run took over 120 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 8, in work
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 60, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/virtual.py", line 103, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
');
INSERT INTO "scheduler_runs" VALUES(22,'hangs','work','skipped',1767574440000000,0,NULL,1,0,0,1767574440000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(23,'hangs','work','skipped',1767574320000000,2,NULL,1,0,0,NULL,1767575370000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,'The retry gave way to the next tick.',NULL);
INSERT INTO "scheduler_runs" VALUES(24,'hangs','work','timed_out',1767574560000000,1,NULL,1,0,0,NULL,1767574560000000,1767574560000000,120000,0,'6402e7492129','{"takes": 9999}',NULL,'TimeoutError: the run took over 120 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 8, in work
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 60, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/virtual.py", line 103, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
');
INSERT INTO "scheduler_runs" VALUES(25,'hangs','work','skipped',1767574560000000,2,NULL,1,0,0,NULL,1767575580000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,'The retry gave way to the next tick.',NULL);
INSERT INTO "scheduler_runs" VALUES(26,'hangs','work','timed_out',1767574680000000,1,NULL,1,0,0,NULL,1767574680000000,1767574680000000,120000,0,'6402e7492129','{"takes": 9999}',NULL,'TimeoutError: the run took over 120 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 8, in work
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 60, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/virtual.py", line 103, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
');
INSERT INTO "scheduler_runs" VALUES(27,'hangs','work','queued',1767574680000000,2,1,1,0,0,NULL,1767575700000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(28,'heartbeat','heartbeat','succeeded',1767574800000000,1,NULL,0,0,0,NULL,1767574800000000,1767574800000000,0,0,'6402e7492129',NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(29,'session-reminders','session-reminders','succeeded',1767574800000000,1,NULL,0,0,0,NULL,1767574800000000,1767574800000000,0,0,'6402e7492129',NULL,'{"reminded": 0}',NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(31,'greets','work','succeeded',1767574800000000,1,NULL,1,0,0,NULL,1767574800000000,1767574800000000,0,0,'6402e7492129','{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}','{"said": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}',NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(32,'fails','work','failed',1767574980000000,1,NULL,1,0,0,NULL,1767574980000000,1767574980000000,0,0,'6402e7492129','{"fails": true}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 10, in work
    raise ValueError("no")
ValueError: no
');
INSERT INTO "scheduler_runs" VALUES(33,'fails','work','queued',1767574980000000,2,1,1,0,0,NULL,1767575880000000,NULL,NULL,0,NULL,'{"fails": true}',NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(34,'weekly-reports','weekly-reports','succeeded',1767575010000001,1,NULL,0,1,0,NULL,1767575010000000,1767575010000000,0,0,'6402e7492129',NULL,'{"reports": 4}',NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(35,'runs','work','running',1767575100000000,1,1,1,0,0,NULL,1767575100000000,1767575100000000,NULL,0,'6402e7492129','{"takes": 60}',NULL,NULL,NULL);
INSERT INTO "scheduler_runs" VALUES(36,'waits','work','queued',1767575100000000,1,1,1,0,0,NULL,1767575100000000,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE scheduler_schedules (
	"key" TEXT NOT NULL, 
	job TEXT NOT NULL, 
	cron TEXT NOT NULL, 
	timezone TEXT NOT NULL, 
	args TEXT, 
	pooled BOOLEAN NOT NULL, 
	paused_at BIGINT, 
	next_tick BIGINT NOT NULL, 
	computed_at BIGINT NOT NULL, 
	unreadable TEXT, 
	stretch_status TEXT, 
	stretch_start BIGINT, 
	replay_until BIGINT, 
	pruned_from BIGINT, 
	pruned_through BIGINT, 
	PRIMARY KEY ("key")
)
 WITHOUT ROWID

;
INSERT INTO "scheduler_schedules" VALUES('auto-end-sessions','auto-end-sessions','20,50 * * * *','UTC',NULL,0,NULL,1767576000000000,1767574290000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('expire-requests','expire-requests','10 * * * *','UTC',NULL,0,NULL,1767575400000000,1767574290000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('fails','work','3 * * * *','Europe/Paris','{"fails": true}',1,NULL,1767578580000000,1767574980000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('greets','work','*/10 * * * *','Europe/Paris','{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}',1,NULL,1767575400000000,1767574800000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('hangs','work','*/2 1 5 1 *','Europe/Paris','{"takes": 9999}',1,NULL,1799107200000000,1767574680000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('heartbeat','heartbeat','*/15 * * * *','UTC',NULL,0,NULL,1767575700000000,1767574800000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('prune-history','prune-history','25 3 * * *','UTC',NULL,0,NULL,1767583500000000,1767571200000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('purge-tokens','purge-tokens','5 0 * * *','UTC',NULL,0,1767571200000000,1767657900000000,1767571500000000,NULL,'paused',1767571500000000,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('report-1','scheduled-report','0 6 * * MON','Europe/Paris','{"id": 1}',1,NULL,1767589200000000,1767571200000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('report-2','scheduled-report','0 7 * * *','UTC','{"id": 2}',1,1767571200000000,1767596400000000,1767571200000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('rests','work','*/10 * * * *','Europe/Paris',NULL,1,1767571200000000,1767575400000000,1767574800000000,NULL,'paused',1767571800000000,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('runs','work','5 2 * * *','Europe/Paris','{"takes": 60}',1,NULL,1767661500000000,1767575100000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('session-reminders','session-reminders','0,15,30,45 * * * *','UTC',NULL,0,NULL,1767575700000000,1767574800000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('waits','work','5 2 * * *','Europe/Paris',NULL,1,NULL,1767661500000000,1767575100000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "scheduler_schedules" VALUES('weekly-reports','weekly-reports','1 6 * * 5','UTC',NULL,0,NULL,1767938460000000,1767571200000000,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE scheduler_tallies (
	job TEXT NOT NULL, 
	bucket BIGINT NOT NULL, 
	status TEXT NOT NULL, 
	process TEXT NOT NULL, 
	runs BIGINT NOT NULL, 
	duration_ms BIGINT NOT NULL, 
	lateness_ms BIGINT NOT NULL, 
	PRIMARY KEY (job, bucket, status, process)
)
 WITHOUT ROWID

;
INSERT INTO "scheduler_tallies" VALUES('auto-end-sessions',1767574200000000,'succeeded','6402e7492129',1,0,90000);
INSERT INTO "scheduler_tallies" VALUES('expire-requests',1767571800000000,'succeeded','6402e7492129',1,0,2490000);
INSERT INTO "scheduler_tallies" VALUES('heartbeat',1767573900000000,'succeeded','6402e7492129',1,0,390000);
INSERT INTO "scheduler_tallies" VALUES('heartbeat',1767574800000000,'succeeded','6402e7492129',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('session-reminders',1767573900000000,'succeeded','6402e7492129',1,0,390000);
INSERT INTO "scheduler_tallies" VALUES('session-reminders',1767574800000000,'succeeded','6402e7492129',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('weekly-reports',1767574800000000,'succeeded','6402e7492129',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('work',1767571200000000,'failed','6402e7492129',1,0,2910000);
INSERT INTO "scheduler_tallies" VALUES('work',1767571200000000,'failed','feef8610a8a5',1,0,60000);
INSERT INTO "scheduler_tallies" VALUES('work',1767571200000000,'timed_out','feef8610a8a5',2,240000,0);
INSERT INTO "scheduler_tallies" VALUES('work',1767571500000000,'interrupted','feef8610a8a5',1,2790000,0);
INSERT INTO "scheduler_tallies" VALUES('work',1767574200000000,'succeeded','6402e7492129',1,0,90000);
INSERT INTO "scheduler_tallies" VALUES('work',1767574200000000,'timed_out','6402e7492129',1,120000,30000);
INSERT INTO "scheduler_tallies" VALUES('work',1767574500000000,'timed_out','6402e7492129',2,240000,0);
INSERT INTO "scheduler_tallies" VALUES('work',1767574800000000,'failed','6402e7492129',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('work',1767574800000000,'succeeded','6402e7492129',1,0,0);
CREATE TABLE scheduler_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT scheduler_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "scheduler_version" VALUES('0002');
CREATE TABLE sessions (
	id INTEGER NOT NULL, 
	mentor_id INTEGER NOT NULL, 
	mentee_id INTEGER NOT NULL, 
	starts_at BIGINT NOT NULL, 
	minutes INTEGER NOT NULL, 
	topic TEXT NOT NULL, 
	status TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	hourly_rate BIGINT NOT NULL, 
	currency TEXT NOT NULL, 
	revision INTEGER DEFAULT '0' NOT NULL, 
	moved_at BIGINT, 
	reminded_at BIGINT, 
	started_at BIGINT, 
	billed_at BIGINT, 
	billed_minutes INTEGER, 
	billed_amount BIGINT, 
	PRIMARY KEY (id), 
	CONSTRAINT billed_once_completed CHECK ((status = 'completed') = (billed_amount IS NOT NULL)), 
	FOREIGN KEY(mentor_id) REFERENCES users (id), 
	FOREIGN KEY(mentee_id) REFERENCES users (id)
);
INSERT INTO "sessions" VALUES(1,4,2,1767139200000000,60,'Careers','completed',1767571200000000,15000,'HUF',0,NULL,NULL,1767568500000000,1767571200000000,45,11250);
INSERT INTO "sessions" VALUES(2,5,2,1766966400000000,60,'Careers','completed',1767571200000000,7000,'JPY',0,NULL,NULL,1767568500000000,1767571200000000,45,5250);
INSERT INTO "sessions" VALUES(3,6,2,1766793600000000,60,'Careers','completed',1767571200000000,25500,'KWD',0,NULL,NULL,1767568500000000,1767571200000000,45,19125);
INSERT INTO "sessions" VALUES(4,1,2,1766707200000000,60,'Careers','completed',1767571200000000,9000,'EUR',0,NULL,NULL,1767568200000000,1767571200000000,50,7500);
INSERT INTO "sessions" VALUES(5,1,2,1767553200000000,60,'Careers','unattended',1767571200000000,9000,'EUR',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(6,1,2,1767582000000000,60,'Careers','scheduled',1767571200000000,9000,'EUR',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(7,1,2,1767744000000000,60,'Careers','cancelled',1767571200000000,9000,'EUR',1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(8,1,2,1767573000000000,60,'Careers','running',1767571200000000,9000,'EUR',0,NULL,NULL,1767571200000000,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(9,1,2,1768003200000000,60,'Careers','scheduled',1767571200000000,9000,'EUR',0,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE throttles (
	"key" TEXT NOT NULL, 
	hits INTEGER NOT NULL, 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "throttles" VALUES('72d6acc9ddd01fcc39d07e564a44aab64f1ea3613a19e48974382efab21d859c',1,1767572100000000);
INSERT INTO "throttles" VALUES('47efb1f322c3b769c07325819bbbac83a492b5656d4a7f5ec4bc3131e8f4a47d',1,1767572100000000);
INSERT INTO "throttles" VALUES('7f978adf5d8fb8b6d9c5be58a1de626c47a59c2a78976e29c6cbae22237b067f',2,1767572100000000);
CREATE TABLE tokens (
	id INTEGER NOT NULL, 
	hash TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	user_id INTEGER, 
	email TEXT, 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (hash), 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "tokens" VALUES(1,'8a8f302588cfc06cc3db14681c058063f7d8b9d186d0522e49fb41c27d9625c1','sign_in',1,NULL,1770163200000000);
CREATE TABLE unreported (
	report_key TEXT NOT NULL, 
	session_id INTEGER NOT NULL, 
	PRIMARY KEY (report_key, session_id), 
	FOREIGN KEY(session_id) REFERENCES sessions (id)
);
INSERT INTO "unreported" VALUES('weekly-4',1);
INSERT INTO "unreported" VALUES('weekly-5',2);
INSERT INTO "unreported" VALUES('weekly-6',3);
INSERT INTO "unreported" VALUES('weekly-1',4);
CREATE TABLE users (
	id INTEGER NOT NULL, 
	email TEXT NOT NULL, 
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	timezone TEXT NOT NULL, 
	hourly_rate BIGINT NOT NULL, 
	currency TEXT NOT NULL, 
	meeting_url TEXT, 
	active BOOLEAN DEFAULT 1 NOT NULL, 
	weekly_report BOOLEAN DEFAULT 1 NOT NULL, 
	reported_until BIGINT, 
	email_verified_at BIGINT, 
	created_at BIGINT NOT NULL, password_hash TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (email)
);
INSERT INTO "users" VALUES(1,'ada@example.com','Ada','mentor','UTC',9000,'EUR','https://meet.example.com/ada',1,1,1767333660000000,1767571200000000,1767571200000000,'$argon2id$v=19$m=65536,t=3,p=4$0VefhEKqkOS+FoPi+OHnUQ$RLw7/vtjobfVpt2+oeVqsJPmjId7aUr22d7KnIzncv8');
INSERT INTO "users" VALUES(2,'ben@example.com','Bén','mentee','Asia/Tokyo',0,'USD',NULL,1,1,NULL,NULL,1767571200000000,NULL);
INSERT INTO "users" VALUES(3,'mentee3@example.com','Mentee 3','mentee','UTC',0,'USD',NULL,0,1,NULL,NULL,1767571200000000,NULL);
INSERT INTO "users" VALUES(4,'mentor4@example.com','Mentor 4','mentor','UTC',15000,'HUF',NULL,1,1,1767333660000000,NULL,1767571200000000,NULL);
INSERT INTO "users" VALUES(5,'mentor6@example.com','Mentor 6','mentor','UTC',7000,'JPY',NULL,1,1,1767333660000000,NULL,1767571200000000,NULL);
INSERT INTO "users" VALUES(6,'mentor8@example.com','Mentor 8','mentor','UTC',25500,'KWD',NULL,1,1,1767333660000000,NULL,1767571200000000,NULL);
CREATE INDEX mail_messages_recipient ON mail_messages (recipient, id);
CREATE INDEX mail_messages_topic ON mail_messages (topic, status);
CREATE INDEX mail_messages_turn ON mail_messages (status, priority, id, retry_at);
CREATE INDEX mail_messages_with_body ON mail_messages (queued_at) WHERE body IS NOT NULL;
CREATE INDEX mail_messages_expiry ON mail_messages (status, expires_at);
CREATE INDEX mail_messages_status ON mail_messages (status, id, dismissed);
CREATE INDEX users_by_role ON users (role, id);
CREATE INDEX sessions_by_status ON sessions (status, id);
CREATE INDEX sessions_by_mentor ON sessions (mentor_id, starts_at);
CREATE INDEX sessions_by_mentee ON sessions (mentee_id, starts_at);
CREATE INDEX requests_by_mentee ON requests (mentee_id);
CREATE INDEX requests_by_mentor ON requests (mentor_id);
CREATE INDEX requests_by_status ON requests (status, id);
CREATE INDEX ix_report_schedules_user_id ON report_schedules (user_id);
CREATE INDEX ix_tokens_user_id ON tokens (user_id);
CREATE INDEX ix_tokens_expires_at ON tokens (expires_at);
CREATE INDEX ix_throttles_expires_at ON throttles (expires_at);
CREATE INDEX scheduler_schedules_due ON scheduler_schedules (pooled, next_tick) WHERE unreadable IS NULL;
CREATE INDEX scheduler_schedules_computed ON scheduler_schedules (computed_at) WHERE unreadable IS NULL;
CREATE INDEX scheduler_schedules_unreadable ON scheduler_schedules ("key") WHERE unreadable IS NOT NULL;
CREATE UNIQUE INDEX scheduler_runs_once ON scheduler_runs (schedule, tick, attempt);
CREATE INDEX scheduler_runs_job ON scheduler_runs (job, id);
CREATE UNIQUE INDEX scheduler_runs_flag ON scheduler_runs (schedule) WHERE flag IS NOT NULL;
CREATE INDEX scheduler_runs_success ON scheduler_runs (job, started_at) WHERE status = 'succeeded' AND NOT pooled;
CREATE INDEX scheduler_runs_queue ON scheduler_runs (announced, pooled, start_at, id) WHERE status = 'queued';
CREATE INDEX scheduler_runs_notable ON scheduler_runs (status, id, job) WHERE status <> 'queued' AND status <> 'running' AND status <> 'succeeded';
CREATE UNIQUE INDEX scheduler_processes_duty ON scheduler_processes (on_duty) WHERE on_duty IS NOT NULL;
CREATE INDEX scheduler_alerts_ended ON scheduler_alerts (ended_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('report_schedules',2);
INSERT INTO "sqlite_sequence" VALUES('scheduler_runs',36);
COMMIT;
